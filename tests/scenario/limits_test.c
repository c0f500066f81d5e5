/* Limits by address, and whose address counts behind a gateway. */
#include "tests/helpers/raw.h"

#include <arpa/inet.h>

#define SECRET "only-the-gateway-knows"

static const HostOptions STRICT = {.sessions.limits = {.connections_per_address = 2,
                                                       .logins_per_minute = 3,
                                                       .gateway_secret = SECRET}};

static Guest *add_from(Scenario *run, uint32_t ip, const char *name) {
    Guest *guest = scenario_add(run, &(FreshetClientOptions){.name = name});
    guest->station->ip = htonl(ip);
    guest->station->port = (uint16_t)(2000 + run->guests.count);
    scenario_rest(run, MILLIS(200));
    return guest;
}

static bool third_plays(HostOptions options, uint32_t ip) {
    Scenario *run = scenario_start(&(ScenarioOptions){.host = options});
    Guest *first = add_from(run, ip, "a"), *second = add_from(run, ip, "b"),
          *third = add_from(run, ip, "c");
    cr_assert(guest_is_playing(first) && guest_is_playing(second));
    cr_assert(guest_is_playing(add_from(run, 0x0B000001, "elsewhere")));
    bool plays = guest_is_playing(third);
    if (!plays)
        assert_text(guest_await(third, FRESHET_EVENT_CLOSED).text,
                    "Too many connections from your address");
    scenario_stop(run);
    return plays;
}

Test(limits, connections_are_limited_by_address_but_not_for_loopback) {
    HostOptions with_loopback = STRICT;
    with_loopback.sessions.limits.limits_loopback = true;
    cr_assert_not(third_plays(STRICT, 0x0C000001));
    cr_assert(third_plays(STRICT, INADDR_LOOPBACK));
    cr_assert_not(third_plays(with_loopback, INADDR_LOOPBACK));
}

Test(limits, logins_are_limited_by_address_and_recover) {
    Scenario *run = scenario_start(&(ScenarioOptions){.host = STRICT});
    for (int attempt = 0; attempt < 3; attempt++) {
        Guest *guest = add_from(run, 0x0C000001, "");
        assert_text(guest_await(guest, FRESHET_EVENT_REFUSED).name, "name");
        guest_quit(guest);
    }
    assert_contains(guest_await(add_from(run, 0x0C000001, "bob"), FRESHET_EVENT_CLOSED).text,
                    "Too many logins");
    scenario_rest(run, SECONDS(20));
    cr_assert(guest_is_playing(add_from(run, 0x0C000001, "bob")));
    scenario_stop(run);
}

Test(limits, a_connection_that_never_logs_in_is_closed) {
    Scenario *run =
        scenario_start(&(ScenarioOptions){.host.sessions.limits.login_timeout = SECONDS(30)});
    Guest *idler = scenario_add(run, &(FreshetClientOptions){.watch = true}),
          *bob = scenario_join(run, "bob");
    Heard closed = guest_await(idler, FRESHET_EVENT_CLOSED);
    assert_text(closed.text, "No login came in time");
    assert_between(to_seconds(closed.at - run->options.start), 30, 31);
    scenario_rest(run, SECONDS(5));
    cr_assert(guest_is_playing(bob));
    scenario_stop(run);
}

/* Every connection of a gateway comes from the same address. */
static Raw *forward(Scenario *run, const char *secret, const char *browser) {
    Raw *raw = raw_connect_from(run, htonl(0x0D000001));
    raw_send(raw, MESSAGE_FORWARDED, formatted("[\"%s\",\"%s\"]", secret, browser));
    raw_send(raw, MESSAGE_LOGIN, "[null]");
    return raw;
}

Test(limits, behind_a_gateway_each_browser_counts_for_itself) {
    Scenario *run = scenario_start(&(ScenarioOptions){.host = STRICT});
    const struct {
        const char *browser, *answer;
    } cases[] = {{"198.51.100.1", "welcome"},   {"198.51.100.2", "welcome"},
                 {"198.51.100.3", "welcome"},   {"2001:db8::1", "welcome"},
                 {"2001:db8::2", "welcome"},    {"2001:db8::3", "Too many connections"},
                 {"2001:db8:0:1::1", "welcome"}};
    Raw *raws[COUNT_OF(cases)];
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        raws[i] = forward(run, SECRET, cases[i].browser);
        assert_contains(raw_replies(raws[i]), cases[i].answer);
    }
    for (size_t i = 0; i < COUNT_OF(cases); i++) raw_free(raws[i]);
    scenario_stop(run);
}

static void assert_not_believed(HostOptions options, const char *secret) {
    Scenario *run = scenario_start(&(ScenarioOptions){.host = options});
    Raw *raw = forward(run, secret, "198.51.100.1");
    assert_contains(raw_replies(raw), "does not accept this gateway's secret");
    assert_int(run->host->sim.players.count, 0);
    raw_free(raw);
    scenario_stop(run);
}

Test(limits, only_an_authenticated_gateway_may_report_addresses) {
    assert_not_believed(STRICT, "only-the-gateway-knowz");
    assert_not_believed(STRICT, "");
    assert_not_believed((HostOptions){0}, "");
}

/* It says that each packet arrived the moment that it was sent, which no real link would allow. */
static void forge_ack(Station *station) {
    Connection *connection = station_connection(station);
    Replicator *replicator = &connection->replicator;
    Micros now = station->network->now;
    Ack ack = {{(Sequence)(replicator->flight.next_sequence - 1), UINT32_MAX},
               .held_ms = UINT16_MAX,
               .arrival_ms = (uint16_t)(replicator->sent_at / 1000)};
    replicator_on_ack(replicator, &ack, now);
}

Test(limits, forged_acks_gain_no_more_than_the_ceiling) {
    Scenario *run = scenario_start(
        &(ScenarioOptions){.host.sessions.client_kbit_per_s_max = 200, .link.rtt_ms = 100});
    Guest *eve = scenario_join(run, "eve");
    scenario_spawn_dots(run, 500, 200);
    uint64_t before = 0;
    for (int step = 0; step < 400; step++) {
        if (step == 200) before = link_counters(eve->station->link, LINK_DOWN)->offered.wire_bytes;
        scenario_stir_dots(run, 200);
        forge_ack(eve->station);
        scenario_rest(run, MILLIS(25));
    }
    double bytes =
        (double)(link_counters(eve->station->link, LINK_DOWN)->offered.wire_bytes - before);
    assert_between(bytes * 8 / 5 / 1000, 180, 202);
    scenario_stop(run);
}
