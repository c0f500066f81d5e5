#include "bench/swarm/delays.h"
#include "bench/swarm/swarm.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

/* Tick 60 falls at 1 s. */
static const Timeline TIMELINE = {.end = SECONDS(10), .tick_rate = FRESHET_TICKS_PER_SECOND};
static const Point EAST = {800, 0}, SOUTH = {0, 800};

static Sightings sightings;
static Orders orders;

static void see(Micros at, SightingType type, Motion motion) {
    ARRAY_PUSH(sightings, (Sighting){7, at, type, motion});
}

static void see_walk(Micros at, Tick start, Point to) {
    see(at, SIGHTING_MOVE, (Motion){.type = MOTION_WALK, .start = start, .vector = to});
}

static void order(Micros at, Point to) {
    ARRAY_PUSH(orders, (Order){7, to, at});
}

static void enter(void) {
    see(MILLIS(500), SIGHTING_ENTER, (Motion){0});
}

static void assert_delays(size_t count, double median_ms, double worst_ms) {
    Samples delays_ms = {0};
    delays_find(&sightings, &orders, &TIMELINE, &delays_ms);
    Summary found = samples_summary(&delays_ms, (Window){0, INFINITY});
    free(delays_ms.items);
    cr_assert_eq(found.count, count);
    cr_assert_float_eq(found.p50, median_ms, 0.01);
    cr_assert_float_eq(found.max, worst_ms, 0.01);
}

TestSuite(sampled_delay, .init = enter);

Test(sampled_delay, a_walk_that_arrives_counts_once_from_its_tick) {
    order(MILLIS(990), EAST);
    see_walk(MILLIS(1030), 60, EAST);
    assert_delays(1, 30, 30);
}

Test(sampled_delay, an_overtaken_walk_waits_for_the_later_one) {
    order(MILLIS(1000), EAST);
    order(MILLIS(1990), SOUTH);
    see_walk(MILLIS(2040), 120, SOUTH);
    assert_delays(2, 40, 1040);
}

Test(sampled_delay, a_walk_that_shows_only_by_its_end_waits_for_that) {
    order(MILLIS(1000), EAST);
    see(MILLIS(2020), SIGHTING_MOVE, (Motion){.start = 120, .from = EAST});
    assert_delays(2, 20, 1020);
}

Test(sampled_delay, older_news_does_not_settle_a_walk_that_never_comes) {
    order(MILLIS(990), EAST);
    order(MILLIS(2000), SOUTH);
    see_walk(MILLIS(3000), 60, EAST);
    assert_delays(2, 2000, 8000);
}

Test(sampled_delay, a_walk_is_owed_only_while_its_entity_is_in_view) {
    order(MILLIS(100), EAST);
    order(MILLIS(1000), SOUTH);
    see(MILLIS(1025), SIGHTING_LEAVE, (Motion){0});
    order(MILLIS(2000), EAST);
    ARRAY_PUSH(orders, (Order){3, EAST, MILLIS(1000)});
    assert_delays(1, 25, 25);
}

static void assert_invalid(SwarmTally last, const char *cause) {
    Failure why;
    cr_assert_not(swarm_kept_up(&(SwarmTally){0}, &last, SECONDS(10), &why));
    cr_assert(strstr(why.text, cause), "%s", why.text);
}

Test(swarm, a_run_is_invalid_when_the_bots_fall_behind_miss_packets_or_are_lost) {
    SwarmTally joining = {.behind = SECONDS(3), .missed_packets = 500};
    SwarmTally sound = {.behind = MILLIS(3090), .packets = 1000, .missed_packets = 509};
    cr_assert(swarm_kept_up(&joining, &sound, SECONDS(10), &(Failure){0}));
    assert_invalid((SwarmTally){.behind = MILLIS(200)}, "behind for 2.0%");
    assert_invalid((SwarmTally){.packets = 980, .missed_packets = 20}, "missed 2.0%");
    assert_invalid((SwarmTally){.lost = 1, .first_loss = {"bot-1: kicked"}}, "bot-1: kicked");
}
