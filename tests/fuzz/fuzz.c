#include "tests/fuzz/fuzz.h"

#include "support/memory.h"

#include <assert.h>
#include <jansson.h>
#include <string.h>

enum {
    SEPARATOR = 0xC1,
    STEPS_MAX = 64
};

static size_t step_length(Bytes rest) {
    for (size_t at = 1; at + 1 < rest.size; at++)
        if (rest.data[at] == SEPARATOR && rest.data[at + 1] == SEPARATOR) return at;
    return rest.size;
}

bool script_next(Script *script) {
    Bytes rest = script->rest;
    free((void *)script->bytes.data);
    script->bytes = (Bytes){0};
    if (!rest.size || script->steps++ == STEPS_MAX) return false;

    size_t length = step_length(rest), taken = MIN(length + 2, rest.size);
    script->action = rest.data[0];
    script->bytes = (Bytes){memcpy(allocate(length - 1, 1), rest.data + 1, length - 1), length - 1};
    script->rest = (Bytes){rest.data + taken, rest.size - taken};
    return true;
}

Micros script_pause(const Script *script) {
    int64_t root = script->bytes.size ? script->bytes.data[0] : 0;
    return MILLIS(root * root);
}

static void send_nowhere(void *context, Address to, Bytes datagram) {
    (void)context, (void)to, (void)datagram;
}

static bool receive_nothing(void *context, Address *from, Bytes *datagram) {
    (void)context, (void)from, (void)datagram;
    return false;
}

const DatagramIo SILENT_NETWORK = {.send = send_nowhere, .receive = receive_nothing};

void assert_is_json(Bytes text) {
    json_t *json = json_loadb((const char *)text.data, text.size,
                              JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    assert(json);
    json_decref(json);
}
