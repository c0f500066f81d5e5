/* Sync packets, acks and transfers. */
#include "protocol/bounds.h"
#include "protocol/sync/ack.h"
#include "protocol/sync/packet.h"
#include "protocol/transfer.h"
#include "tests/helpers/check.h"

static Buffer out;
static Decoder decoder;

static Items items_in(Bytes bytes) {
    Message message;
    cr_assert(message_decode(&decoder, bytes, &message, &(Failure){0}));
    return message.items;
}

static FreshetValue list_in(Bytes bytes) {
    Items items = items_in(bytes);
    return freshet_list(items.next, items.left);
}

Test(envelope, the_largest_is_within_its_bound) {
    SyncPacket packet = {UINT16_MAX,
                         EPOCHS - 1,
                         UINT32_MAX,
                         .records = text_bytes(repeated("r", RECORD_BYTES_MAX)),
                         .has_echo = true,
                         .has_view = true,
                         .has_status = true,
                         .echo = {UINT32_MAX, UINT32_MAX, UINT32_MAX},
                         .view = {SAFE_INTEGER_MAX, {INT32_MAX, INT32_MAX, INT32_MAX}, UINT32_MAX},
                         .status = {UINT32_MAX, UINT16_MAX, UINT16_MAX, UINT32_MAX, UINT16_MAX}};
    assert_between(sync_packet_encode(&packet, &out).size - RECORD_BYTES_MAX, 0,
                   SYNC_ENVELOPE_BYTES_MAX);
    packet = (SyncPacket){UINT16_MAX, EPOCHS - 1, UINT32_MAX, .records = BYTES("r")};
    assert_int(sync_packet_encode(&packet, &out).size - 1, SYNC_ENVELOPE_BYTES);
}

Test(envelope, absent_notes_are_nil_or_left_out) {
    SyncPacket sent = {7, 1, 900, BYTES("abc"), .has_view = true, .view = {3, {8, 16}, 400}}, read;
    Bytes bytes = sync_packet_encode(&sent, &out);
    assert_json(list_in(bytes), "[7,1,900,\"YWJj\",null,[3,8,16,400]]");
    cr_assert(sync_packet_decode(items_in(bytes), &read));
    cr_assert(!read.has_echo && read.has_view && !read.has_status);
    assert_int(read.view.point.y, 16);
    cr_assert_not(sync_packet_decode(items_of(parsed("[7,1,900]")), &read));
}

Test(envelope, an_ack_takes_long_durations_and_extra_items_but_no_wrong_ones) {
    assert_json(list_in(ack_encode(&(Ack){{9, 5}, 1, 2, 3, 4}, &out)), "[9,5,1,2,3,4]");
    Ack ack;
    cr_assert(ack_decode(items_of(parsed("[9,5,300000,2,3,4,\"new\"]")), &ack));
    assert_int(ack.held_ms, UINT16_MAX);
    assert_int(ack.events, 4);
    cr_assert_not(ack_decode(items_of(parsed("[65536,5,1,2,3,4]")), &ack));
    cr_assert_not(ack_decode(items_of(parsed("[9,5,-1,2,3,4]")), &ack));
    cr_assert_not(ack_decode(items_of(parsed("[9,5,1,2,3]")), &ack));
}

Test(envelope, an_ack_names_exactly_the_applied_packets_across_the_wrap) {
    for (Sequence step = 1; step < 40; step++) {
        Applied applied = {.newest = UINT16_MAX - 100};
        for (int packet = 0; packet < 120; packet++)
            applied_add(&applied, (Sequence)(applied.newest + step));
        for (int age = -2; age < 40; age++)
            assert_int(applied_has(applied, (Sequence)(applied.newest - age)),
                       age >= 0 && age <= ACK_EARLIER_BITS && age % step == 0);
    }
}

Test(envelope, a_transfer_has_a_ticket_and_a_count_or_neither) {
    Transfer sent = {"east.example:7", "east", "sha256:ab", "t1", 5}, read;
    cr_assert(transfer_decode(items_in(transfer_encode(&sent, &out)), &read));
    assert_text(read.address, sent.address);
    assert_text(read.zone, sent.zone);
    assert_text(read.fingerprint, sent.fingerprint);
    assert_text(read.ticket, sent.ticket);
    assert_int(read.commands, 5);
    sent.ticket = NULL;
    cr_assert(transfer_decode(items_in(transfer_encode(&sent, &out)), &read));
    cr_assert_null(read.ticket);

    const char *wrong[] = {"\"zone\":\"z\"", "\"fingerprint\":\"f\",\"zone\":\"\"",
                           "\"fingerprint\":\"f\",\"zone\":\"z\",\"ticket\":\"t\"",
                           "\"fingerprint\":\"f\",\"zone\":\"z\",\"ticket\":7,\"commands\":0"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        Items items = items_of(parsed(formatted("[{\"address\":\"a\",%s}]", wrong[i])));
        cr_assert_not(transfer_decode(items, &read), "%s", wrong[i]);
    }
}
