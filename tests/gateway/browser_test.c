/* A freshet.v1 or freshet.v2 browser against a bare transport that stands in for the server. */
#include "gateway/browser/dialect.h"
#include "gateway/freshet/downlink.h"
#include "protocol/sync/ack.h"
#include "protocol/sync/packet.h"
#include "support/memory.h"
#include "tests/helpers/check.h"

#include <criterion/criterion.h>
#include <poll.h>
#include <string.h>

enum {
    QUIET_MS = 30
};

static Transport *server, *gateway;
static Peer *server_side;
static Browser *browser;
static SharedScratch shared = {.options = {.frames_per_second_max = 1000, .linger_ms = 7000}};
static Buffer scratch;

/* What came on each of the server's channels, and what the browser was sent, as JSON. */
static Buffer stream, packets, written;

static void on_server_event(const TransportEvent *event) {
    if (event->type == TRANSPORT_CONNECTED) server_side = event->peer;
    if (event->type != TRANSPORT_MESSAGE && event->type != TRANSPORT_PACKET) return;
    Message message;
    cr_assert(message_decode(&shared.decoder, event->bytes, &message, &(Failure){0}));
    downlink_write_message(event->type == TRANSPORT_PACKET ? &packets : &stream, message.type,
                           message.items);
}

/* Until neither side has more to say. Time stands still. */
static void exchange(void) {
    struct pollfd sockets[] = {{.fd = transport_socket(server), .events = POLLIN},
                               {.fd = transport_socket(gateway), .events = POLLIN}};
    do {
        TransportEvent event;
        while (transport_poll(server, 0, &event)) on_server_event(&event);
        while (transport_poll(gateway, 0, &event)) browser_on_server(browser, &event, 0);
        transport_flush(server, 0);
        transport_flush(gateway, 0);
    } while (poll(sockets, COUNT_OF(sockets), QUIET_MS) > 0);
}

static void set_up(void) {
    Failure failure;
    Address loopback;
    address_resolve_at_once(&(HostPort){.host = DEFAULT_HOST}, &loopback);
    server = transport_open(&(TransportOptions){.listen = &loopback}, 0, &failure);
    gateway = transport_open(&(TransportOptions){0}, 0, &failure);
    cr_assert(server && gateway, "%s", failure.text);
    browser = browser_create(&V1_DIALECT, &shared, (Ip){0}, 0);
    browser->peer = transport_connect(gateway, transport_address(server), 0);
}

static void tear_down(void) {
    browser_destroy(browser);
    transport_close(gateway);
    transport_close(server);
    shared_scratch_free(&shared);
    Buffer *buffers[] = {&scratch, &stream, &packets, &written};
    for (size_t i = 0; i < COUNT_OF(buffers); i++) buffer_free(buffers[i]);
}

TestSuite(browser, .init = set_up, .fini = tear_down);

static const char *read_frames(void) {
    written.size = 0;
    for (Outgoing frame; (frame = browser_next_frame(browser, 0)).type == OUTGOING_TEXT;)
        buffer_append(&written, frame.bytes.data, frame.bytes.size);
    return buffer_text(&written);
}

static void greet(void) {
    FreshetSchema game = {.id = "test", .kinds = FRESHET_KINDS({.name = "thing"})};
    Schema *schema = schema_create(&game, &(Failure){0});
    exchange();
    cr_assert(schema && server_side);
    peer_send_message(server_side, schema_encode(schema, &scratch));
    schema_destroy(schema);
    exchange();
    cr_assert(strstr(read_frames(), "[\"schema\",{"));
}

static void send_piece(const char *text, bool last) {
    browser_receive(browser, (FramePiece){.bytes = text_bytes(text), .last = last}, 0);
}

static void send_frame(const char *text) {
    send_piece(text, true);
}

Test(browser, early_frames_are_held_and_pieces_are_joined) {
    send_piece("log", false);
    send_piece("in|1", true);
    send_frame("go|2");
    greet();
    cr_expect_str_eq(buffer_text(&stream), "[\"login\",1][\"command\",\"go\",2]");
}

Test(browser, needless_confirmations_count_as_frames) {
    const uint8_t confirmation[] = {RECORD_KIND_CONFIRMATION, 0, 4, 0, 0, 0, 0};
    browser->handover = NEW(Handover);
    handover_offer(browser->handover, text_bytes("{}"));
    handover_on_notice(browser->handover, text_bytes("\xc1m"));
    cr_assert(browser_use_stream(browser));
    for (int i = 0; i < 10000; i++)
        browser_on_stream(browser, (Bytes){confirmation, sizeof confirmation}, 0);
    cr_expect_eq(shared.counters.refusals.counts[REFUSAL_FRAME_RATE], 1);
}

Test(browser, a_full_inbox_stops_the_reading_until_the_server_answers) {
    int frames = 0;
    for (; browser_wants_input(browser); frames++) send_frame("watch|");
    cr_expect_lt(frames, 10000);
    greet();
    cr_expect(browser_wants_input(browser));
}

Test(browser, input_goes_on_the_stream_once_before_a_command) {
    greet();
    const char *const frames[] = {"input|[1,0,7]", "input|[2,0,8]", "a|", "input|[2,0,8]", "b|"};
    for (size_t i = 0; i < COUNT_OF(frames); i++) send_frame(frames[i]);
    exchange();
    cr_expect_str_eq(buffer_text(&stream),
                     "[\"input\",2,0,8][\"command\",\"a\",null][\"command\",\"b\",null]");
    cr_expect_str_eq(buffer_text(&packets), "[\"input\",1,0,7][\"input\",2,0,8][\"input\",2,0,8]");
}

Test(browser, a_bad_command_keeps_its_number) {
    greet();
    peer_send_message(server_side, MESSAGE_WITH_MAP(&scratch, MESSAGE_WELCOME,
                                                    freshet_named("commands", freshet_int(40))));
    exchange();
    send_frame("a|");
    send_frame("b|{");
    send_frame("ack|{");
    exchange();
    cr_expect_str_eq(buffer_text(&stream), "[\"command\",\"a\",null][\"command\",null,null]");
    cr_expect(strstr(read_frames(), "[\"error\",42,\"b: "));
    cr_expect(strstr(buffer_text(&written), "[\"error\",0,\"ack: "));
}

Test(browser, sync_never_overtakes_an_earlier_message) {
    greet();
    peer_send_message(server_side, MESSAGE(&scratch, MESSAGE_WORLD, freshet_int(1)));
    peer_pump(server_side);
    peer_send_packet(server_side, sync_packet_encode(&(SyncPacket){.epoch = 1}, &scratch));
    exchange();
    cr_expect_str_eq(read_frames(), "[\"world\",1][\"sync\",0,1,0,[]]");
}

Test(browser, the_servers_reason_comes_after_its_last_message) {
    greet();
    peer_send_message(server_side, MESSAGE(&scratch, MESSAGE_WORLD, freshet_int(1)));
    peer_close(server_side, CODE_KICKED, "Out");
    exchange();
    cr_expect_str_eq(read_frames(), "[\"world\",1][\"close\",\"kicked\",\"Out\"]");
    cr_expect_eq(browser_next_frame(browser, 0).type, OUTGOING_CLOSE);
}

Test(browser, leaving_comes_after_the_last_command) {
    greet();
    send_frame("a|");
    browser_hang_up(browser, LEAVE_FOR_GOOD);
    exchange();
    cr_expect_str_eq(buffer_text(&stream), "[\"command\",\"a\",null][\"leave\"]");
}

Test(browser, pongs_alone_keep_either_dialect_and_silence_ends_it) {
    const Dialect *dialects[] = {&V1_DIALECT, &CLASSIC_DIALECT};
    for (size_t i = 0; i < COUNT_OF(dialects); i++) {
        browser_destroy(browser);
        browser = browser_create(dialects[i], &shared, (Ip){0}, 0);
        Micros now = 0;
        while (now < SECONDS(600)) {
            browser_update(browser, now += SECONDS(3));
            Outgoing ping = browser_next_frame(browser, now);
            cr_assert_eq(ping.type, OUTGOING_PING);
            browser_on_pong(browser, ping.bytes, now);
        }
        for (int second = 1; second <= 10; second++) {
            cr_assert_not(browser->ended);
            browser_update(browser, now + SECONDS(second));
        }
        cr_assert(browser->ended);
    }
}

Test(browser, a_gateway_that_was_held_up_asks_before_it_gives_up) {
    browser_update(browser, SECONDS(60));
    cr_assert_not(browser->ended);
    cr_assert_eq(browser_next_frame(browser, SECONDS(60)).type, OUTGOING_PING);
}

Test(browser, a_reader_that_has_stopped_wakes_to_few_pings) {
    static uint8_t frame[500 * 1000];
    browser_send(browser, (Bytes){frame, sizeof frame});
    int pings = 0;
    for (Outgoing piece; (piece = browser_next_frame(browser, 0)).type;)
        pings += piece.type == OUTGOING_PING;
    assert_int(pings, 32);
}

Test(browser, a_long_frame_goes_in_pieces_with_pings_between) {
    static uint8_t frame[100 * 1000];
    browser_send(browser, (Bytes){frame, sizeof frame});
    size_t bytes = 0, pings = 0;
    for (Outgoing piece; (piece = browser_next_frame(browser, 0)).type;) {
        pings += piece.type == OUTGOING_PING;
        if (piece.type == OUTGOING_PING) continue;
        cr_assert_eq(piece.continues, bytes > 0);
        bytes += piece.bytes.size;
        cr_assert_eq(piece.has_more, bytes < sizeof frame);
    }
    cr_assert(bytes == sizeof frame && pings == 12);
}

Test(browser, a_frozen_tab_is_not_sent_syncs_without_end) {
    greet();
    const char *status = formatted("%0500d", 0);
    size_t bytes = 0;
    for (int round = 0; round < 10; round++) {
        for (int i = 0; i < 10; i++) {
            TransportEvent sync = {TRANSPORT_PACKET,
                                   .bytes = MESSAGE(&scratch, MESSAGE_SYNC, freshet_int(0),
                                                    freshet_int(1), freshet_int(0),
                                                    freshet_bytes("", 0), freshet_none(),
                                                    freshet_none(), freshet_string(status))};
            browser_on_server(browser, &sync, SECONDS(5));
            for (Outgoing frame; (frame = browser_next_frame(browser, SECONDS(5))).type;)
                if (frame.type == OUTGOING_TEXT) bytes += frame.bytes.size;
        }
    }
    assert_between(bytes, 32 * 1024, 33 * 1024);
    send_frame("watch|");
    cr_assert(browser_has_output(browser, SECONDS(5)));
}

Test(browser, commands_wait_for_the_answer_to_a_login) {
    greet();
    send_frame("login|\"bob\"");
    send_frame("a|");
    exchange();
    cr_expect_str_eq(buffer_text(&stream), "[\"login\",\"bob\"]");
    peer_send_message(server_side, MESSAGE_WITH_MAP(&scratch, MESSAGE_WELCOME,
                                                    freshet_named("saved", freshet_bool(true))));
    peer_send_message(server_side, MESSAGE(&scratch, MESSAGE_ERROR, freshet_int(1),
                                           freshet_string("No"), freshet_int(7)));
    exchange();
    cr_expect(strstr(buffer_text(&stream), "[\"command\",\"a\",null]"));
    cr_expect_str_eq(read_frames(), "[\"welcome\",{\"saved\":true}][\"error\",1,\"No\",7]");
}

Test(browser, a_resume_keeps_its_last_rejection) {
    greet();
    send_frame("login|{\"resume\":\"r\",\"rejected\":7}");
    exchange();
    cr_expect_str_eq(buffer_text(&stream), "[\"login\",{\"resume\":\"r\",\"rejected\":7}]");
}

Test(browser, a_tab_that_goes_away_asks_for_its_player_to_linger) {
    greet();
    browser_hang_up(browser, LEAVE_BRIEF);
    exchange();
    cr_expect_str_eq(buffer_text(&stream), "[\"leave\",7000]");
}

Test(browser, endless_empty_fragments_count_as_frames) {
    greet();
    for (int i = 0; i < 10000; i++) send_piece("", false);
    cr_expect_str_eq(read_frames(), "[\"close\",\"limit\",\"Too many frames a second\"]");
    cr_expect_eq(shared.counters.refusals.counts[REFUSAL_FRAME_RATE], 1);
}

Test(browser, only_pongs_for_our_own_pings_count) {
    browser->pings_answered = UINT32_MAX;
    browser->pings_sent = 1;
    const uint32_t numbers[] = {2, 1, 0}, answered[] = {UINT32_MAX, 1, 1};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        browser_on_pong(browser, text_bytes(formatted("%08x", numbers[i])), 0);
        cr_expect_eq(browser->pings_answered, answered[i]);
    }
}

static void hear_packet(Bytes packet, Micros now) {
    browser_on_server(browser, &(TransportEvent){TRANSPORT_PACKET, .bytes = packet}, now);
}

static void hear_world(int epoch) {
    Bytes world = MESSAGE(&scratch, MESSAGE_WORLD, freshet_int(epoch));
    browser_on_server(browser, &(TransportEvent){TRANSPORT_MESSAGE, .bytes = world}, 0);
}

Test(browser, a_probe_becomes_an_empty_sync_that_is_on_time_and_in_its_place) {
    hear_packet(probe_encode(0, &scratch), 0);
    greet();
    hear_packet(probe_encode(1, &scratch), 0);
    cr_expect_str_eq(read_frames(), "", "no tick is known yet");

    hear_world(1);
    hear_packet(sync_packet_encode(&(SyncPacket){2, .epoch = 1, .tick = 600}, &scratch), 0);
    hear_packet(probe_encode(3, &scratch), MILLIS(60));
    hear_world(2);
    hear_packet(probe_encode(4, &scratch), SECONDS(2));
    cr_expect_str_eq(read_frames(), "[\"world\",1][\"sync\",2,1,600,[]][\"sync\",3,1,603,[]]"
                                    "[\"world\",2][\"sync\",4,2,720,[]]");
}

static void speak_v2(void) {
    Browser *old = browser;
    browser = browser_create(&V2_DIALECT, &shared, (Ip){0}, 0);
    browser->peer = old->peer;
    old->peer = NULL;
    browser_destroy(old);
}

static void expect_frame(OutgoingType type, Bytes bytes) {
    Outgoing frame = browser_next_frame(browser, 0);
    cr_expect(frame.type == type && bytes_equal(frame.bytes, bytes));
}

Test(browser, v2_passes_packets_on_unopened_and_keeps_a_probe_in_its_place) {
    const Bytes probe = BYTES("\x92\x16\x00"), sync = BYTES("\x95\x10 unreadable");
    speak_v2();
    hear_packet(probe, 0);
    expect_frame(OUTGOING_BINARY, probe);
    greet();
    hear_packet(probe, 0);
    hear_packet(BYTES("[\"welcome\",{}]"), 0);
    hear_packet(sync, 0);
    hear_world(1);
    expect_frame(OUTGOING_BINARY, probe);
    expect_frame(OUTGOING_TEXT, BYTES("[\"world\",1]"));
    expect_frame(OUTGOING_BINARY, sync);
    cr_expect_not(browser_has_output(browser, 0));
}

static void send_binary(Bytes frame) {
    browser_receive(browser, (FramePiece){.bytes = frame, .binary = true, .last = true}, 0);
}

Test(browser, a_v2_ack_waits_for_no_login_and_no_other_packet_gets_through) {
    static uint8_t too_long[PACKET_BYTES_MAX + 1] = {0x97, MESSAGE_ACK};
    speak_v2();
    greet();
    send_frame("login|\"bob\"");
    send_frame("a|");
    send_binary(ack_encode(&(Ack){.applied.newest = 300, .arrival_ms = 7}, &scratch));
    send_binary(BYTES("\x91\x0e"));
    send_binary(BYTES(""));
    send_binary((Bytes){too_long, sizeof too_long});
    exchange();
    cr_expect_str_eq(buffer_text(&packets), "[\"ack\",300,0,0,7,0,0]");
    cr_expect_str_eq(buffer_text(&stream), "[\"login\",\"bob\"]");
    cr_expect_eq(shared.counters.bad_frames, 3);
    expect_frame(OUTGOING_TEXT, BYTES("[\"error\",0,\"a binary frame must be an ack or input\"]"));
    expect_frame(OUTGOING_TEXT, BYTES("[\"error\",0,\"a binary frame must be an ack or input\"]"));
    expect_frame(OUTGOING_TEXT, BYTES("[\"error\",0,\"a binary frame must fit one datagram\"]"));
}
