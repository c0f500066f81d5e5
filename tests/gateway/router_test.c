/* Browsers between scripted zones, on real sockets and in virtual time. */
#include "gateway/browser/dialect.h"
#include "gateway/routing/router.h"
#include "support/log.h"
#include "tests/helpers/stub_zone.h"

#include <string.h>

static StubZone *west, *east;
static Router router;
static SharedScratch shared = {
    .options = {.frames_per_second_max = 1000, .gateway_secret = "hush"}};
static Browser *browser;
static Micros now;
static Buffer written;

static void set_up(void) {
    log_set_level(LOG_LEVEL_ERROR);
    west = stub_zone_start("west");
    east = stub_zone_start("east");
    ServerOptions options = {
        .names = {{DEFAULT_HOST, west->address.port}, {DEFAULT_HOST, east->address.port}},
        .count = 2,
        .fingerprints = formatted("%s,%s", west->certificate->fingerprint.text,
                                  east->certificate->fingerprint.text)};
    Failure failure;
    cr_assert(router_open(&router, &options, BROWSERS_PER_TRANSPORT + 1, &failure), "%s",
              failure.text);
    now = clock_now();
}

static void tear_down(void) {
    browser_destroy(browser);
    router_close(&router);
    stub_zone_stop(west);
    stub_zone_stop(east);
    shared_scratch_free(&shared);
    buffer_free(&written);
}

TestSuite(router, .init = set_up, .fini = tear_down);

static void step(void) {
    now += MILLIS(10);
    stub_zone_run(west, now);
    stub_zone_run(east, now);
    for (size_t i = 0; i < router.transport_count; i++)
        for (TransportEvent event; transport_poll(router.transports[i], now, &event);)
            router_deliver(&router, &event, now);
    if (browser->target) router_follow(&router, browser, now);
    router_flush(&router, now);
    for (Outgoing frame; (frame = browser_next_frame(browser, now)).type == OUTGOING_TEXT;)
        buffer_append(&written, frame.bytes.data, frame.bytes.size);
}

static const char *until_in(Buffer *transcript, const char *words) {
    for (Micros deadline = now + SECONDS(20); !strstr(buffer_text(transcript), words); step())
        cr_assert(now < deadline, "no '%s' in '%s'", words, buffer_text(transcript));
    return buffer_text(transcript);
}

static const char *until(const char *words) {
    written.size = 0;
    return until_in(&written, words);
}

static void send_frame(const char *text) {
    browser_receive(browser, (FramePiece){.bytes = text_bytes(text), .last = true}, now);
}

static void log_in(const Dialect *dialect) {
    if (browser) browser_destroy(browser);
    browser = browser_create(dialect, &shared, west->address.ip, now);
    router_connect(&router, browser, now);
    cr_assert(browser->peer);
    send_frame("login|\"bob\"");
}

Test(router, after_a_transfer_only_frames_from_the_next_login_on_reach_the_new_zone) {
    log_in(&V1_DIALECT);
    until("welcome");
    stub_zone_send(west, MESSAGE_TRANSFER, stub_zone_transfer(east, STUB_TICKET(3)));
    assert_text(until("transfer"),
                "[\"transfer\",{\"zone\":\"there\",\"ticket\":\"t1\",\"commands\":3}]");
    send_frame("note|1");
    until("schema");
    send_frame("note|2");
    send_frame("login|{\"ticket\":\"t1\"}");
    send_frame("note|3");
    assert_text(until_in(&east->heard, "command"), "forwarded[\"hush\",\"127.0.0.1\"]\n"
                                                   "login[{\"ticket\":\"t1\"}]\n"
                                                   "command[\"note\",3]\n");
}

Test(router, the_gateway_follows_for_a_classic_client) {
    log_in(&CLASSIC_DIALECT);
    send_frame("note|1");
    until_in(&west->heard, "command");
    stub_zone_send(west, MESSAGE_TRANSFER, stub_zone_transfer(east, STUB_TICKET(0)));
    assert_contains(until_in(&east->heard, "command[\"note\",1]"), "\"ticket\":\"t1\"");
    cr_assert_not(browser->ended);
}

Test(router, a_zone_with_another_key_is_not_told_the_secret) {
    StubZone impostor = {.address = east->address, .certificate = west->certificate};
    stub_zone_answer(west, MESSAGE_TRANSFER, stub_zone_transfer(&impostor, ""));
    log_in(&V1_DIALECT);
    until("[\"close\",\"untrusted\"");
    assert_int(east->heard.size, 0);
}

Test(router, a_loop_of_redirects_ends) {
    stub_zone_answer(west, MESSAGE_TRANSFER, stub_zone_transfer(west, ""));
    log_in(&V1_DIALECT);
    for (int i = 0; i < TRANSFERS_IN_A_ROW_MAX; i++) {
        until("transfer");
        send_frame("login|\"bob\"");
    }
    assert_contains(until("close"), "more than 8 transfers in a row");
}

Test(router, a_dead_server_delays_one_browser_and_fails_none) {
    stub_zone_crash(west);
    log_in(&V1_DIALECT);
    assert_contains(until("welcome"), "east");
    cr_assert_not(servers_are_down(&router.servers));

    Micros start = now;
    log_in(&V1_DIALECT);
    until("welcome");
    assert_between(now - start, 0, SECONDS(1));

    stub_zone_crash(east);
    log_in(&V1_DIALECT);
    until("[\"close\",\"unreachable\"");
    cr_assert(servers_are_down(&router.servers));
}

static void watch_for(Micros duration) {
    for (Micros end = now + duration; now < end; step())
        servers_update(&router.servers, router.transports[0], now);
}

Test(router, a_server_that_stops_while_no_browser_is_on_it_delays_none) {
    router.servers.items[0].is_down = true;
    log_in(&V1_DIALECT);
    assert_contains(until("welcome"), "east");
    watch_for(SECONDS(30));
    cr_assert_not(router.servers.items[0].is_down);
    peer_close(west->peer, CODE_STOPPING, "The server is stopping");
    step();
    stub_zone_crash(west);
    watch_for(MILLIS(20));

    Micros start = now;
    log_in(&V1_DIALECT);
    assert_contains(until("welcome"), "east");
    assert_between(now - start, 0, MILLIS(200));
}

Test(router, the_first_server_is_used_again_once_it_answers) {
    router.servers.items[0].is_down = true;
    log_in(&V1_DIALECT);
    assert_contains(until("welcome"), "east");
    watch_for(MILLIS(200));
    log_in(&V1_DIALECT);
    assert_contains(until("welcome"), "west");
}

Test(router, has_peers_for_more_browsers_than_one_socket_can_number) {
    static Browser *crowd[TRANSPORT_PEERS_MAX + 2];
    for (size_t i = 0; i < COUNT_OF(crowd); i++) {
        crowd[i] = browser_create(&V2_DIALECT, &shared, west->address.ip, now);
        router_connect(&router, crowd[i], now);
    }
    cr_expect_eq(router_peer_count(&router), COUNT_OF(crowd));
    browser = crowd[1]; /* It is on the second socket. */
    for (size_t i = 0; i < COUNT_OF(crowd); i++)
        if (crowd[i] != browser) browser_destroy(crowd[i]);
    until("[\"schema\"");
}
