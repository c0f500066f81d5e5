/* Everything that a network can do, at once and by seed. Afterwards each replica equals the
 * server's view, and each command and event has arrived exactly once. FRESHET_TEST_SEEDS sets how
 * many seeds. */
#include "tests/helpers/scenario.h"

#include <string.h>

enum {
    STAYERS = 3,
    ROUNDS = 40
};

/* Unlike the guests that come and go, it must keep its character through everything. */
typedef struct Stayer {
    Guest *guest;
    FreshetPlayer player;
    size_t notes;
    Micros troubled_until;
} Stayer;

static LinkOptions any_link(Random *random) {
    LinkOptions link = {.rtt_ms = random_between(random, 0, 300)};
    link.jitter_ms = random_between(random, 0, link.rtt_ms / 4);
    link.loss_percent = random_between(random, 0, 30);
    link.duplicate_percent = random_between(random, 0, 10);
    link.reorder_percent = random_between(random, 0, 10);
    if (random_chance(random, 0.3)) link.burst_packets = random_between(random, 1.5, 3);
    if (random_chance(random, 0.5)) link.rate_kbit_per_s = random_between(random, 32, 256);
    return link;
}

/* One trouble at a time, so that each outage is shorter than the grace time. */
static void trouble(Scenario *run, Stayer *stayer) {
    Station *station = stayer->guest->station;
    if (scenario_now(run) < stayer->troubled_until || !guest_is_playing(stayer->guest) ||
        !random_chance(&run->random, 0.1))
        return;
    Micros lasts = MILLIS(random_below(&run->random, 14000));
    switch (random_below(&run->random, 3)) {
    case 0: station->port++; break;
    case 1: station->ip ^= 0x100; break;
    default: guest_black_out(stayer->guest, lasts);
    }
    stayer->troubled_until = scenario_now(run) + SECONDS(15);
}

static void send_notes(Scenario *run, Stayer *stayer) {
    for (uint32_t count = random_below(&run->random, 6); count; count--)
        stayer->notes += freshet_client_send(stayer->guest->client, "note",
                                             freshet_int((int64_t)stayer->notes)) == FRESHET_OK;
}

static bool has_every_answer(const Stayer *stayer) {
    return guest_is_playing(stayer->guest) &&
           guest_count(stayer->guest, FRESHET_EVENT_MESSAGE) >= stayer->notes;
}

static void run_seed(uint64_t seed) {
    Scenario *run = scenario_start(&(ScenarioOptions){.seed = seed});
    Stayer stayers[STAYERS];
    for (size_t i = 0; i < STAYERS; i++) {
        Guest *guest = scenario_join(run, formatted("stayer-%zu", i));
        guest->stays = true;
        stayers[i] = (Stayer){guest, guest_player(guest), .troubled_until = LONG_AGO};
    }
    run->options.link = any_link(&run->random);
    for (size_t i = 0; i < STAYERS; i++) guest_set_link(stayers[i].guest, &run->options.link);

    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < STAYERS; i++) {
            send_notes(run, &stayers[i]);
            trouble(run, &stayers[i]);
        }
        scenario_play(run, MILLIS(500));
    }
    scenario_heal(run);
    scenario_rest(run, SECONDS(15));
    for (size_t i = 0; i < STAYERS; i++) {
        cr_assert(has_every_answer(&stayers[i]) &&
                      guest_player(stayers[i].guest).id == stayers[i].player.id,
                  "seed %llu: stayer %zu did not come through", (unsigned long long)seed, i);
        guest_assert_notes(stayers[i].guest, stayers[i].notes);
    }
    cr_assert(scenario_views_match_world(run), "seed %llu: %s", (unsigned long long)seed,
              run->mismatch.text);
    scenario_stop(run);
}

Test(faults, replicas_converge_and_commands_arrive_exactly_once) {
    const char *wanted = getenv("FRESHET_TEST_SEEDS");
    uint64_t seeds = wanted ? strtoull(wanted, NULL, 10) : 8;
    for (uint64_t seed = 1; seed <= seeds; seed++) run_seed(seed);
}

Test(faults, the_same_character_resumes_after_a_blackout) {
    const int seconds[] = {3, 10, 40};
    for (size_t i = 0; i < COUNT_OF(seconds); i++) {
        Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 100});
        Guest *bob = scenario_join(run, "bob");
        uint64_t avatar = guest_avatar(bob).id;
        guest_black_out(bob, SECONDS(seconds[i]));
        for (int note = 0; note < seconds[i] + 5; note++) {
            guest_send(bob, "note", formatted("%d", note));
            scenario_rest(run, SECONDS(1));
        }
        guest_assert_notes(bob, seconds[i] + 5);
        assert_int(guest_avatar(bob).id, avatar);
        assert_int(guest_count(bob, FRESHET_EVENT_RESET), 0);
        scenario_stop(run);
    }
}

Test(faults, a_path_that_drops_datagrams_over_1280_bytes_works) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link = {.rtt_ms = 40, .mtu_bytes = 1280}});
    scenario_spawn_dots(run, 1000, 200);
    Guest *bob = scenario_join(run, "bob");
    const char *map = repeated("0123456789", 10000);
    freshet_send_blob(guest_player(bob), "map", map, strlen(map));
    assert_int(guest_await(bob, FRESHET_EVENT_BLOB).value.length, strlen(map));
    assert_views_match(run);
    assert_between(bob->largest_datagram_bytes, 1150, DATAGRAM_BYTES_MAX);
    assert_int(link_counters(bob->station->link, LINK_DOWN)->dropped.packets, 0);
    scenario_stop(run);
}
