/* One message. Whatever decodes must survive encoding, and reach a browser as JSON. */
#include "tests/fuzz/fuzz.h"

#include "gateway/freshet/downlink.h"
#include "protocol/sync/ack.h"
#include "protocol/sync/packet.h"
#include "protocol/values/text.h"
#include "server/requests/record.h"

#include <assert.h>
#include <string.h>

/* The bytes are compared, since a whole number comes back as an integer. */
static void check_round_trip(FreshetValue value) {
    Buffer packed = {0}, repacked = {0};
    Decoder decoder = {0};
    FreshetValue again;
    value_pack(&packed, value, STRUCTS_AS_MAPS);
    bool unpacked = value_unpack(&decoder, buffer_bytes(&packed), &again, &(Failure){0});
    assert(unpacked);
    value_pack(&repacked, again, STRUCTS_AS_MAPS);
    assert(packed.size == repacked.size && !memcmp(packed.data, repacked.data, packed.size));
    decoder_free(&decoder);
    buffer_free(&packed);
    buffer_free(&repacked);
}

static void check_translation(Message message) {
    Buffer json = {0};
    downlink_write_message(&json, message.type, message.items);
    assert_is_json(buffer_bytes(&json));
    buffer_free(&json);
}

/* Another instance passes a request on in this form. */
static void check_as_request(Decoder *decoder, Bytes bytes) {
    RequestRecord record;
    Buffer packed = {0};
    if (!request_record_decode(decoder, bytes, &record)) return;
    bool decoded = request_record_decode(decoder, request_record_encode(&packed, &record), &record);
    assert(decoded);
    buffer_free(&packed);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Decoder decoder = {0};
    Message message;
    Failure failure;
    if (message_decode(&decoder, (Bytes){data, size}, &message, &failure)) {
        check_round_trip(freshet_list(message.items.next, message.items.left));
        check_translation(message);
        ack_decode(message.items, &(Ack){0});
        sight_decode(message.items, &(Sight){0});
        sync_packet_decode(message.items, &(SyncPacket){0});
    } else {
        assert(text_is_valid(text_bytes(failure.text))); /* It is sent back as a string. */
    }
    check_as_request(&decoder, (Bytes){data, size});
    decoder_free(&decoder);
    return 0;
}
