#include "gateway/browser/shared_schema.h"

#include "support/memory.h"

#include <string.h>

static bool came_from(const SharedSchema *shared, Bytes bytes) {
    return shared && bytes_equal(buffer_bytes(&shared->message), bytes);
}

SharedSchema *shared_schema_take(SharedSchema **newest, Bytes bytes, Decoder *decoder,
                                 Failure *failure) {
    if (!came_from(*newest, bytes)) {
        Message message;
        if (!message_decode(decoder, bytes, &message, failure)) return NULL;
        Schema *schema = schema_decode(&message, failure);
        if (!schema) return NULL;
        shared_schema_release(*newest);
        *newest = NEW(SharedSchema);
        **newest = (SharedSchema){.schema = schema, .holders = 1};
        buffer_append(&(*newest)->message, bytes.data, bytes.size);
    }
    return shared_schema_hold(*newest);
}

SharedSchema *shared_schema_hold(SharedSchema *shared) {
    shared->holders++;
    return shared;
}

void shared_schema_release(SharedSchema *shared) {
    if (!shared || --shared->holders) return;
    schema_destroy(shared->schema);
    buffer_free(&shared->message);
    buffer_free(&shared->json);
    free(shared);
}
