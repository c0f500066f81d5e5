/* Short, seeded rows of the benchmark against its targets. Time is virtual, so no figure here
 * depends on the machine. */
#include "bench/link/catalog.h"
#include "bench/run/output.h"
#include "bench/run/virtual.h"
#include "server/games/nanommo/nanommo.h"

#include <criterion/criterion.h>

static const Setup SHORT = {.game = &nanommo, .game_name = "nanommo", .seconds = 15, .seed = 1};

static Trial run(const Setup *setup, TrialKind kind, const char *workload, const char *link) {
    Trial trial = {kind, workload_named(workload), .link = link_catalog_find(link)->options};
    Failure failure;
    cr_assert(trial_run_virtual(&trial, setup, &failure), "%s", failure.text);
    return trial;
}

static double p99_ms(const Samples *delays_ms) {
    return samples_summary(delays_ms, measured_window(&SHORT)).p99;
}

static void expect_within(const Samples *delays_ms, double target_ms) {
    cr_expect_leq(p99_ms(delays_ms), target_ms, "p99 is %g ms", p99_ms(delays_ms));
}

static void expect_fresh_and_reliable(const Trial *trial, double target_ms) {
    const CommandMeasures *commands = &trial->commands;
    expect_within(&trial->senders[SENDER_FRESHET].delays_ms, target_ms);
    cr_expect_gt(commands->sent, 50);
    cr_expect_eq(commands->lost + commands->doubled + commands->reordered, 0);
    cr_expect_eq(commands->disconnects + trial->senders[SENDER_FRESHET].disconnects, 0);
}

Test(guard, steer_on_slow) {
    Trial trial = run(&SHORT, TRIAL_MATRIX, "steer", "slow");
    expect_fresh_and_reliable(&trial, 400);
    expect_within(&trial.commands.up_delays_ms, 300);
    expect_within(&trial.commands.down_delays_ms, 300);
    trial_free(&trial);
}

Test(guard, steer_on_trickle) {
    Trial trial = run(&SHORT, TRIAL_MATRIX, "steer", "trickle");
    expect_fresh_and_reliable(&trial, 1200);
    cr_expect_gt(p99_ms(&trial.senders[SENDER_UNPACED].delays_ms), 5000, "the link is too easy");
    trial_free(&trial);
}

Test(guard, crowd_on_lossy) {
    Trial trial = run(&SHORT, TRIAL_MATRIX, "crowd", "lossy");
    expect_fresh_and_reliable(&trial, 300);
    trial_free(&trial);
}

Test(guard, a_hot_entity_gets_no_more_than_its_share) {
    Trial trial = run(&SHORT, TRIAL_HOT_ENTITY, "steer", "slow");
    double fairness = trial.senders[SENDER_FRESHET].fairness;
    cr_expect_geq(fairness, 0.99, "fairness is %g", fairness);
    cr_expect_lt(trial.senders[SENDER_RELAY].fairness, 0.9, "the entity is not hot");
    trial_free(&trial);
}

/* Printed under one seed, so that only the figures can differ. */
static Buffer output_with(uint64_t seed) {
    Plan plan = {.setup = SHORT};
    plan.setup.players = 10;
    Setup seeded = plan.setup;
    seeded.seed = seed;
    ARRAY_PUSH(plan.trials, run(&seeded, TRIAL_MATRIX, "steer", "bursty"));
    Buffer json = {0};
    write_json(&json, &plan, &(Verdicts){0});
    plan_free(&plan);
    return json;
}

Test(guard, the_seed_alone_decides_the_output) {
    Buffer first = output_with(3), again = output_with(3), other = output_with(4);
    cr_expect_str_eq(buffer_text(&first), buffer_text(&again));
    cr_expect_str_neq(buffer_text(&first), buffer_text(&other));
    buffer_free(&first);
    buffer_free(&again);
    buffer_free(&other);
}
