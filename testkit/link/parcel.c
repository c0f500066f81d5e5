#include "testkit/link/parcel.h"

#include "support/memory.h"

#include <assert.h>
#include <string.h>

Parcel *parcel_create(Bytes payload, int64_t wire_bytes) {
    Parcel *parcel = allocate(1, sizeof(Parcel) + payload.size);
    parcel->wire_bytes = wire_bytes;
    parcel->payload_bytes = payload.size;
    if (payload.size) memcpy(parcel->payload, payload.data, payload.size);
    return parcel;
}

void line_push(Line *line, Parcel *parcel) {
    parcel->next = NULL;
    if (line->front)
        line->back->next = parcel;
    else
        line->front = parcel;
    line->back = parcel;
    line->wire_bytes += parcel->wire_bytes;
}

Parcel *line_pop(Line *line) {
    Parcel *parcel = line->front;
    assert(parcel);
    line->front = parcel->next;
    line->wire_bytes -= parcel->wire_bytes;
    return parcel;
}

void line_free(Line *line) {
    while (line->front) free(line_pop(line));
}
