#include "bench/measure/ledger.h"
#include "bench/measure/meter.h"
#include "bench/run/ratios.h"

#include <criterion/criterion.h>
#include <math.h>

/* Tick 600 falls at 10 s, so three ticks are 50 ms. */
static const Timeline TIMELINE = {600, SECONDS(10), SECONDS(10), SECONDS(20),
                                  FRESHET_TICKS_PER_SECOND};
static const Window ALWAYS = {-INFINITY, INFINITY};

static Micros after_ms(int64_t count) {
    return TIMELINE.start + MILLIS(count);
}

/* In the order of entity, then tick. Frees the ledger. */
static void expect_delays(Ledger *ledger, const Timeline *timeline, const float *expected_ms,
                          size_t count) {
    Samples delays = {0};
    ledger_delays(ledger, timeline, &delays);
    cr_assert_eq(delays.count, count);
    for (size_t i = 0; i < count; i++)
        cr_expect_float_eq(delays.items[i].value, expected_ms[i], 0.01, "change %zu took %g ms", i,
                           delays.items[i].value);
    free(delays.items);
    ledger_free(ledger);
}

Test(ledger, a_newer_state_settles_every_change_before_it) {
    Ledger ledger = {0};
    for (Tick tick = 600; tick <= 609; tick += 3) ledger_on_change(&ledger, 7, tick);
    ledger_on_hold(&ledger, 7, 606, after_ms(180));
    ledger_on_hold(&ledger, 7, 612, after_ms(400));
    expect_delays(&ledger, &TIMELINE, (float[]){180, 130, 80, 250}, 4);
}

Test(ledger, a_change_that_never_arrives_counts_until_the_end) {
    Ledger ledger = {0};
    ledger_on_change(&ledger, 1, 660);
    ledger_on_hold(&ledger, 1, 659, after_ms(2000));
    ledger_on_hold(&ledger, 2, 700, after_ms(2000));
    expect_delays(&ledger, &TIMELINE, (float[]){9000}, 1);
}

Test(ledger, the_order_of_writing_does_not_matter) {
    Ledger ledger = {0};
    ledger_on_hold(&ledger, 2, 603, after_ms(300));
    ledger_on_hold(&ledger, 2, 603, after_ms(70));
    ledger_on_change(&ledger, 2, 603);
    ledger_on_hold(&ledger, 1, 600, after_ms(40));
    ledger_on_change(&ledger, 1, 600);
    expect_delays(&ledger, &TIMELINE, (float[]){40, 20}, 2);
}

Test(ledger, ticks_may_wrap) {
    Timeline timeline = TIMELINE;
    timeline.tick = UINT32_MAX - 2;
    Ledger ledger = {0};
    ledger_on_change(&ledger, 1, 0);
    ledger_on_change(&ledger, 1, timeline.tick);
    ledger_on_hold(&ledger, 1, 1, after_ms(90));
    expect_delays(&ledger, &timeline, (float[]){90, 40}, 2);
}

/* Each entity changes once, and is heard of this often after the first second. */
static double fairness_of(const int *updates, size_t entities) {
    Ledger ledger = {0};
    for (size_t i = 0; i < entities; i++) {
        ledger_on_change(&ledger, i + 1, 720);
        ledger_on_hold(&ledger, i + 1, 600, after_ms(500));
        for (int j = 0; j < updates[i]; j++)
            ledger_on_hold(&ledger, i + 1, 720 + j, after_ms(3000));
    }
    ledger_on_change(&ledger, 99, 600); /* It has nothing to say later, so it is owed nothing. */
    double fairness = ledger_fairness(&ledger, &TIMELINE, after_ms(1000));
    ledger_free(&ledger);
    return fairness;
}

Test(fairness, is_jains_index) {
    cr_expect_float_eq(fairness_of((int[]){5, 5, 5, 5}, 4), 1, 1e-9);
    cr_expect_float_eq(fairness_of((int[]){1, 2, 3}, 3), 36.0 / 42, 1e-9);
    cr_expect_float_eq(fairness_of((int[]){0, 8, 0, 0}, 4), 0.25, 1e-9);
    cr_expect(isnan(fairness_of((int[]){0, 0}, 2)));
}

Test(samples, percentiles_are_by_nearest_rank) {
    Samples samples = {0};
    for (int value = 200; value > 0; value--) samples_add(&samples, 0, value);
    Summary summary = samples_summary(&samples, ALWAYS);
    cr_expect(summary.count == 200 && summary.mean == 100.5);
    cr_expect(summary.p50 == 100 && summary.p99 == 198 && summary.max == 200);
    free(samples.items);
}

Test(samples, a_window_has_its_start_and_not_its_end) {
    Samples samples = {0};
    for (int second = 0; second < 4; second++) samples_add(&samples, second, 10 * second);
    Summary one = samples_summary(&samples, (Window){2, 3});
    Summary none = samples_summary(&samples, (Window){4, 9});
    cr_expect(one.count == 1 && one.p50 == 20 && one.p99 == 20);
    cr_expect(none.count == 0 && isnan(none.p99));
    free(samples.items);
}

Test(meter, headers_are_what_nothing_else_explains) {
    MeterReading first = {.at = SECONDS(5), .link[LINK_DOWN].offered.wire_bytes = 500};
    MeterReading last = {
        .at = SECONDS(6),
        .link[LINK_DOWN] = {.offered.wire_bytes = 10500, .delivered.wire_bytes = 9000},
        .link[LINK_UP].offered.wire_bytes = 1000,
        .traffic = {.state_bits = 40000,
                    .repeat_bits = 16000,
                    .received_message_bytes = 500,
                    .sent_ack_bytes = 250}};
    Bandwidth down, up;
    meter_bandwidth(&first, &last, &down, &up);
    cr_expect(down.total == 80 && down.undelivered == 8 && down.headers == 12);
    cr_expect(up.total == 8 && up.acks == 2 && up.headers == 6);
}

Test(agreement, is_judged_against_the_simulated_figure) {
    Trial trial = {.senders[SENDER_FRESHET].down.total = 50,
                   .simulated.down = {.total = 70, .undelivered = 10}};
    cr_expect_not(agreement_of(&trial, ALWAYS).p99_ms.agrees, "nothing was measured");
    samples_add(&trial.senders[SENDER_FRESHET].delays_ms, 0, 125);
    samples_add(&trial.simulated.delays_ms, 0, 100);
    Agreement agreement = agreement_of(&trial, ALWAYS);
    cr_expect(agreement.p99_ms.difference_percent == 25 && !agreement.p99_ms.agrees);
    cr_expect(agreement.kbit_per_s.simulated == 60 && agreement.kbit_per_s.agrees);
    trial_free(&trial);
}
