#include "bench/capacity/scrape.h"
#include "bench/capacity/targets.h"
#include "support/metrics.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

static void add_ticks(Histogram *ticks, int count, double seconds) {
    while (count--) histogram_add(ticks, seconds);
}

Test(scrape, a_quantile_is_of_what_happened_between_two_pages) {
    Histogram ticks = {.bounds = {0.001, 0.004, 0.016}};
    Buffer first = {0}, last = {0};
    add_ticks(&ticks, 500, 0.01);
    metrics_histogram(&first, "tick", "", &ticks);
    add_ticks(&ticks, 60, 0.0005);
    add_ticks(&ticks, 39, 0.002);
    add_ticks(&ticks, 1, 5);
    metrics_histogram(&last, "tick", "", &ticks);

    const char *before = buffer_text(&first), *after = buffer_text(&last);
    cr_assert_eq(metric_quantile(before, after, "tick", 0.5), 0.001);
    cr_assert_eq(metric_quantile(before, after, "tick", 0.99), 0.004);
    cr_assert(isinf(metric_quantile(before, after, "tick", 1)));
    cr_assert(isnan(metric_quantile(after, after, "tick", 0.5)));
    cr_assert_eq(metric(after, "tick_count"), 600);
    cr_assert(isnan(metric(after, "tick")));
    buffer_free(&first);
    buffer_free(&last);
}

static CapacityPlan plan;

static Row *measured(const char *scene, uint32_t players, System system, double cpu) {
    Row *row = (Row *)capacity_find(&plan, scene, players, system);
    row->measured = row->valid = true;
    row->figures.server_cpu = cpu;
    return row;
}

static CostVerdict verdict_named(const char *name) {
    CostVerdicts verdicts = capacity_judge(&plan);
    CostVerdict found = {0};
    for (size_t i = 0; i < verdicts.count; i++)
        if (strstr(verdicts.items[i].name, name)) found = verdicts.items[i];
    free(verdicts.items);
    cr_assert(found.name, "no verdict on %s", name);
    return found;
}

static void plan_everything(void) {
    plan.colyseus_folder = "somewhere";
    capacity_plan_rows(&plan, &(Choice){0});
}

TestSuite(cost_targets, .init = plan_everything);

Test(cost_targets, a_comparison_needs_two_valid_rows_and_full_service) {
    const char *name = "world 1000: CPU against tuned";
    Row *ours = measured("world", 1000, SYSTEM_NATIVE, 0.125);
    cr_assert_eq(verdict_named(name).outcome, OUTCOME_UNMEASURED);
    Row *theirs = measured("world", 1000, SYSTEM_TUNED, 0.5);
    cr_assert_eq(verdict_named(name).measured, 0.25);
    cr_assert_eq(verdict_named(name).outcome, OUTCOME_MISSED);
    ours->figures.server_cpu = 0.09;
    cr_assert_eq(verdict_named(name).outcome, OUTCOME_MET);
    ours->figures.overloaded_share = 0.5;
    cr_assert_eq(verdict_named(name).outcome, OUTCOME_THROTTLED);
    theirs->valid = false;
    cr_assert_eq(verdict_named(name).outcome, OUTCOME_INVALID);
}

Test(cost_targets, browsers_cost_the_gateway_and_the_server) {
    measured("world", 1000, SYSTEM_GATEWAY, 0.25)->figures.gateway_cpu = 0.5;
    measured("world", 1000, SYSTEM_TUNED, 0.5);
    cr_assert_eq(verdict_named("both CPUs").measured, 1.5);
}

Test(cost_targets, a_gateway_that_lags_does_not_fit_its_core) {
    Figures *figures = &measured("world", 1500, SYSTEM_GATEWAY, 0.25)->figures;
    figures->gateway_cpu = 0.99;
    figures->delay_ms.p50 = 25;
    cr_assert_eq(verdict_named("1500").outcome, OUTCOME_MET);
    figures->delay_ms.p50 = 400;
    cr_assert_eq(verdict_named("1500").outcome, OUTCOME_THROTTLED);
}

Test(cost_targets, growth_is_by_client_at_equal_density) {
    Row *small = measured("dense", 400, SYSTEM_NATIVE, 0.05);
    Row *large = measured("world", 4000, SYSTEM_NATIVE, 0.75);
    small->figures.empty_server_mib = large->figures.empty_server_mib = 10;
    small->figures.server_mib = 15;
    large->figures.server_mib = 110;
    cr_assert_float_eq(pow((double)row_world_size(large) / row_world_size(small), 2), 10, 0.01);
    cr_assert_float_eq(verdict_named("CPU a client").measured, 1.5, 1e-9);
    cr_assert_float_eq(verdict_named("memory added").measured, 2, 1e-9);
}
