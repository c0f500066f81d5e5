/* One `op|json` frame from a browser, in both dialects. What the gateway passes on, the server must
 * be able to decode. */
#include "tests/fuzz/fuzz.h"

#include "gateway/classic/request.h"
#include "gateway/freshet/uplink.h"
#include "protocol/values/text.h"

#include <assert.h>

static void assert_decodes(SharedScratch *shared, Bytes bytes, MessageType type) {
    Message message;
    bool decoded = message_decode(&shared->decoder, bytes, &message, &(Failure){0});
    assert(decoded && message.type == type);
}

static void read_as_v1(Incoming frame, SharedScratch *shared) {
    Translation translation;
    Failure failure;
    if (uplink_translate(frame, PACKET_BYTES_MAX, shared, &translation, &failure))
        assert_decodes(shared, translation.message, translation.type);
    else
        assert(text_is_valid(text_bytes(failure.text))); /* It goes back in a text frame. */
}

static void read_as_classic(Incoming frame, SharedScratch *shared) {
    Request request = request_read(frame, &shared->arena);
    if (request.type != REQUEST_COMMAND && request.type != REQUEST_LOGIN) return;
    json_write(&shared->json, request.value);
    assert_is_json(buffer_bytes(&shared->json));
    if (request.value.type != FRESHET_STRING) return;
    Bytes decoded;
    base64_decode(text_bytes(request.value.as.string), &shared->arena, &decoded);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    SharedScratch shared = {0};
    Incoming frame = {.bytes = {data, size}};
    read_as_v1(frame, &shared);
    read_as_classic(frame, &shared);
    shared_scratch_free(&shared);
    return 0;
}
