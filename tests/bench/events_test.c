/* The measures of events: first on made-up arrivals, then in short runs of the battle game. */
#include "bench/link/catalog.h"
#include "bench/measure/event_log.h"
#include "bench/run/plan.h"
#include "bench/run/targets.h"
#include "bench/run/virtual.h"
#include "server/games/nanommo/nanommo.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

/* Events 50 to 99 are made after the warm-up, and those from 90 on in the last second. */
static const Timeline TIMELINE = {.end = SECONDS(10), .tick_rate = FRESHET_TICKS_PER_SECOND};
static const EventFlow FLOW = {600, 40};
static const Window MEASURED = {WARM_UP_SECONDS, INFINITY};

static void receive(EventLog *events, uint64_t from, uint64_t until) {
    for (uint64_t number = from; number < until; number++)
        event_log_on_event(
            events, number,
            ticks_duration((int64_t)flow_tick_of(FLOW, number), FRESHET_TICKS_PER_SECOND) +
                MILLIS(10));
}

static EventMeasures finish(EventLog *events, EventClass kind, Summary *delay_ms) {
    EventMeasures measures = event_log_finish(events, kind, &TIMELINE);
    *delay_ms = samples_summary(&measures.delays_ms, MEASURED);
    free(measures.delays_ms.items);
    return measures;
}

Test(events, a_flow_has_its_rate_and_its_ticks_never_go_back) {
    const double rates[] = {0.3, 32, 15000};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        EventFlow flow = flow_at_rate(rates[i], 0);
        cr_expect_float_eq(flow_kbit_per_s(flow) / rates[i], 1, 0.02);
        for (uint64_t tick = 1; tick < 500; tick++) {
            uint64_t first = flow_first_from(flow, tick);
            cr_assert_geq(flow_tick_of(flow, first), tick);
            cr_assert(!first || flow_tick_of(flow, first - 1) < tick);
        }
    }
}

Test(events, one_that_is_still_awaited_counts_until_the_end) {
    EventLog events = {.flow = FLOW};
    Summary delay;
    receive(&events, 3, 70);
    EventMeasures found = finish(&events, EVENTS_RELIABLE, &delay);
    cr_expect(found.sent == 40 && found.arrived == 20 && !found.faults);
    cr_expect(delay.count == 50 && delay.max > 2900 && delay.max <= 3000);
    cr_expect_float_eq(found.goodput_kbit_per_s, 20 * 40 * 8 / 5000.0, 1e-9);
}

Test(events, a_reset_excuses_one_gap) {
    EventLog events = {.flow = FLOW};
    Summary delay;
    receive(&events, 3, 60);
    event_log_on_reset(&events);
    receive(&events, 70, 80);
    receive(&events, 83, 100);
    receive(&events, 99, 100);
    cr_expect_eq(finish(&events, EVENTS_RELIABLE, &delay).faults, 3 + 1);
}

Test(events, expiring_ones_may_be_missing_but_not_doubled) {
    EventLog events = {.flow = FLOW};
    Summary age;
    receive(&events, 60, 65);
    receive(&events, 70, 75);
    receive(&events, 74, 75);
    EventMeasures found = finish(&events, EVENTS_EXPIRING, &age);
    cr_expect(found.faults == 1 && events_arrived_percent(&found) == 25);
    cr_expect(age.count == 10 && fabs(age.max - 10) < 0.01);
}

static Plan plan_on(const char *link, Selection selection, double seconds, uint32_t players) {
    Plan plan = {.setup = {&nanommo, "nanommo", .players = players, .seconds = seconds}};
    LinkArguments given = {.name = link};
    link_flags_for(&given);
    plan_trials(&plan, &selection, &given);
    return plan;
}

static Trial *run_first(Plan *plan) {
    Failure failure;
    cr_assert(trial_run_virtual(plan->trials.items, &plan->setup, &failure), "%s", failure.text);
    return plan->trials.items;
}

Test(events, battle_delivers_them_all_on_a_fast_link) {
    Plan plan = plan_on("lan", (Selection){.workload = "battle"}, 8, 5);
    const Trial *trial = run_first(&plan);
    const Measures *freshet = &trial->senders[SENDER_FRESHET];
    const EventMeasures *reliable = &freshet->events[EVENTS_RELIABLE];
    cr_expect(reliable->sent >= 19 && reliable->arrived == reliable->sent);
    cr_expect_lt(samples_summary(&reliable->delays_ms, MEASURED).max, 60);
    const EventMeasures *expiring = &freshet->events[EVENTS_EXPIRING];
    cr_expect(expiring->sent >= 399 && expiring->arrived == expiring->sent);
    cr_expect(!measures_event_faults(freshet) && !freshet->resets);
    cr_expect(freshet->delays_ms.count && trial->alone.delays_ms.count);
    cr_expect_not(trial->alone.events[EVENTS_RELIABLE].taken);
    plan_free(&plan);
}

Test(events, alone_has_a_quarter_of_a_link_that_they_overfill) {
    Selection selection = {.workload = "steer", .event_percent = 150, .lean = true};
    Plan plan = plan_on("slow", selection, 9, 60);
    const Bandwidth *down = &run_first(&plan)->alone.down;
    cr_expect_float_eq(down->total - down->undelivered, 14, 3);
    plan_free(&plan);
}

static bool meets(const Plan *plan, const char *name) {
    Verdicts verdicts = judge(plan);
    size_t i = 0;
    while (i < verdicts.count && !strstr(verdicts.items[i].name, name)) i++;
    cr_assert_lt(i, verdicts.count, "no verdict on %s", name);
    bool met = verdicts.items[i].met;
    free(verdicts.items);
    return met;
}

Test(events, starving_them_does_not_pass) {
    Plan plan = plan_on("slow", (Selection){.workload = "steer", .event_percent = 150}, 60, 0);
    Trial *trial = plan.trials.items;
    Measures *freshet = &trial->senders[SENDER_FRESHET];
    samples_add(&freshet->delays_ms, 10, 100);
    samples_add(&trial->alone.delays_ms, 10, 100);
    freshet->events[EVENTS_RELIABLE].goodput_kbit_per_s = 20;
    cr_expect(meets(&plan, "against alone") && !meets(&plan, "goodput"));
    freshet->events[EVENTS_RELIABLE].goodput_kbit_per_s = 40;
    samples_add(&freshet->delays_ms, 10, 151);
    cr_expect(!meets(&plan, "against alone") && meets(&plan, "goodput"));
    plan_free(&plan);
}
