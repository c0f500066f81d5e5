#include "bench/run/plan.h"
#include "bench/run/ratios.h"
#include "bench/run/targets.h"
#include "bench/run/virtual.h"
#include "server/games/nanommo/nanommo.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

static const Setup STANDARD = {&nanommo, "nanommo", .seconds = STANDARD_SECONDS};
static const Setup SHORT = {&nanommo, "nanommo", .players = 5, .seconds = 7};

static Plan plan_of(Setup setup, Selection selection) {
    Plan plan = {.setup = setup};
    LinkArguments link = {0};
    link_flags_for(&link);
    plan_trials(&plan, &selection, &link);
    return plan;
}

static void make_up(Trial *trial, Sender sender, double p99_ms) {
    trial->senders[sender].taken = true;
    samples_add(&trial->senders[sender].delays_ms, 10, p99_ms);
}

Test(sweep, ranks_against_the_better_baseline_and_counts_dead_links_apart) {
    Plan plan = plan_of(STANDARD, (Selection){.random_links = 21});
    for (size_t i = 1; i < 21; i++) {
        make_up(&plan.trials.items[i], SENDER_LIMIT, i % 2 ? 100 : 900);
        make_up(&plan.trials.items[i], SENDER_UNPACED, i % 2 ? 900 : 100);
        if (i != 1) make_up(&plan.trials.items[i], SENDER_FRESHET, 100 * (double)(21 - i));
    }
    Distribution found = distribution_of(&plan);
    cr_expect(found.links.count == 20 && found.median == 10 && found.p95 == 19);
    cr_expect(isinf(found.worst), "only Freshet could not connect");
    cr_expect(found.dead.count == 1 && found.dead.items[0] == plan.trials.items);
    distribution_free(&found);
    plan_free(&plan);
}

Test(sweep, a_link_gives_the_same_in_a_worker_as_alone_from_its_flags) {
    Failure failure;
    Plan sweep = plan_of(SHORT, (Selection){.random_links = 3});
    cr_assert(plan_run_virtual(&sweep, 2, &failure), "%s", failure.text);
    const Trial *swept = &sweep.trials.items[2];
    Buffer flags = {0};
    trial_write_flags(&flags, swept, &SHORT);
    cr_expect_str_eq(buffer_text(&flags), "--workload world --rate 542 --rtt 529 --jitter 162 "
                                          "--loss 3 --seed 2 --lean --players 5 --seconds 7");

    Plan alone = {.setup = SHORT};
    LinkArguments link = {0};
    link_flags_for(&link);
    link.rate = 542, link.rtt = 529, link.jitter = 162, link.loss = 3;
    alone.setup.seed = 2;
    plan_trials(&alone, &(Selection){.workload = "world", .lean = true}, &link);
    cr_assert(plan_run_virtual(&alone, 1, &failure), "%s", failure.text);
    const Measures *a = &swept->senders[SENDER_FRESHET],
                   *b = &alone.trials.items->senders[SENDER_FRESHET];
    cr_expect(a->taken && a->down.total == b->down.total &&
              a->delays_ms.count == b->delays_ms.count);
    const Samples *delays = &sweep.trials.items[1].senders[SENDER_FRESHET].delays_ms;
    cr_expect_geq(samples_summary(delays, measured_window(&SHORT)).p50, 260, "half a round trip");
    buffer_free(&flags);
    plan_free(&sweep);
    plan_free(&alone);
}

Test(families, the_worst_row_decides_and_is_named) {
    Plan plan = plan_of(STANDARD, (Selection){.only = "arena"});
    for (size_t i = 0; i < plan.trials.count; i++) {
        Trial *trial = &plan.trials.items[i];
        make_up(trial, SENDER_LIMIT, 100);
        bool is_stale = trial == plan_find(&plan, TRIAL_ARENA, "steer", "awful");
        make_up(trial, SENDER_FRESHET, is_stale ? 121 : 119);
    }
    Verdicts verdicts = judge(&plan);
    size_t missed = 0;
    for (size_t i = 0; i < verdicts.count; i++) {
        if (verdicts.items[i].met || !strstr(verdicts.items[i].name, "against limit")) continue;
        cr_expect_str_eq(verdicts.items[i].name, "steady links against limit: steer, awful, arena");
        missed++;
    }
    cr_expect_eq(missed, 1);
    free(verdicts.items);
    plan_free(&plan);
}
