#include "bench/run/plan.h"
#include "bench/run/targets.h"
#include "bench/run/virtual.h"
#include "server/games/summit/summit.h"
#include "tests/helpers/check.h"

static Plan plan_on(const char *link_name, uint32_t players, double seconds) {
    Plan plan = {.setup = {&summit_game, "summit", .players = players, .seconds = seconds}};
    LinkArguments link = {0};
    link_flags_for(&link);
    link.name = link_name;
    plan_trials(&plan, &(Selection){.workload = "climb", .lean = true}, &link);
    return plan;
}

static ActionMeasures measured_on(const char *link_name) {
    Failure failure;
    Plan plan = plan_on(link_name, 4, 16);
    cr_assert(plan_run_virtual(&plan, 1, &failure), "%s", failure.text);
    ActionMeasures found = plan.trials.items->action;
    plan_free(&plan);
    return found;
}

Test(action, a_clean_link_has_no_fault) {
    ActionMeasures found = measured_on("lan");
    cr_assert(found.presses && found.shots);
    assert_int(found.presses_lost + found.presses_doubled + found.mispredicted_ticks, 0);
    assert_int(found.hits, found.shots);
    assert_between(found.ticks, 10 * TICK_RATE, 12 * TICK_RATE);
    assert_between(found.frames, 10 * TICK_RATE, 12 * TICK_RATE);
}

Test(action, a_blackout_shows_in_the_measures) {
    Failure failure;
    Plan plan = plan_on("lan", 4, 9);
    plan.trials.items->link.blackouts[0].after = SECONDS(6);
    plan.trials.items->link.blackouts[0].lasts = MILLIS(1500);
    cr_assert(plan_run_virtual(&plan, 1, &failure), "%s", failure.text);
    const ActionMeasures *found = &plan.trials.items->action;
    assert_between(found->stale_frames, 1, found->frames);
    assert_between(found->mispredicted_ticks, 1, found->ticks);
    plan_free(&plan);
}

Test(action, what_was_not_measured_misses_its_target) {
    Plan plan = plan_on("mobile", 0, STANDARD_SECONDS);
    plan.trials.items->action.taken = true;
    Verdicts verdicts = {0};
    judge_action(&verdicts, &plan);
    assert_int(verdicts.count, 4);
    for (size_t i = 0; i < verdicts.count; i++)
        cr_expect_not(verdicts.items[i].met, "%s", verdicts.items[i].name);
    free(verdicts.items);
    plan_free(&plan);
}
