#include "bench/link/catalog.h"
#include "support/memory.h"

#include <criterion/criterion.h>
#include <string.h>

enum {
    WIRE_BYTES = 1000, /* Takes 8 ms at 1,000 kbit/s. */
    PAYLOAD_BYTES = WIRE_BYTES - LINK_DATAGRAM_HEADER_BYTES
};

typedef struct Arrival {
    uint32_t number;
    Micros sent, arrived;
} Arrival;

/* Numbered packets that go one way through a link. */
typedef struct Trial {
    Link *link;
    LinkDirection direction;
    Micros now;
    uint32_t sent;
    ARRAY(Arrival) arrivals;
} Trial;

static Trial trial_start(const LinkOptions *options) {
    return (Trial){.link = link_create(options), .now = options->start};
}

static void trial_stop(Trial *trial) {
    link_destroy(trial->link);
    free(trial->arrivals.items);
}

static void wait_for(Trial *trial, Micros duration) {
    Micros end = trial->now + duration;
    for (Micros next; (next = link_next_arrival_in(trial->link, trial->direction)) <= end;) {
        trial->now = MAX(trial->now, next);
        for (Bytes payload; link_receive(trial->link, trial->direction, trial->now, &payload);) {
            Arrival arrival;
            memcpy(&arrival, payload.data, sizeof arrival);
            arrival.arrived = trial->now;
            ARRAY_PUSH(trial->arrivals, arrival);
        }
    }
    trial->now = end;
}

static void send_every(Trial *trial, Micros interval, uint32_t count) {
    for (uint32_t i = 0; i < count; i++) {
        uint8_t payload[PAYLOAD_BYTES] = {0};
        memcpy(payload, &(Arrival){.number = trial->sent, .sent = trial->now}, sizeof(Arrival));
        trial->sent +=
            link_send(trial->link, trial->direction, (Bytes){payload, sizeof payload}, trial->now);
        if (interval) wait_for(trial, interval);
    }
}

static Trial run(const LinkOptions *options, Micros interval, uint32_t count) {
    Trial trial = trial_start(options);
    send_every(&trial, interval, count);
    wait_for(&trial, SECONDS(600));
    return trial;
}

static Arrival arrival_at(const Trial *trial, size_t index) {
    if (index >= trial->arrivals.count) abort();
    return trial->arrivals.items[index];
}

static Micros delay_at(const Trial *trial, size_t index) {
    return arrival_at(trial, index).arrived - arrival_at(trial, index).sent;
}

static Micros longest_delay(const Trial *trial) {
    Micros longest = 0;
    for (size_t i = 0; i < trial->arrivals.count; i++) longest = MAX(longest, delay_at(trial, i));
    return longest;
}

/* How often a packet's number less that of the one before lies in the range. */
static double count_steps(const Trial *trial, int64_t low, int64_t high) {
    double steps = 0;
    for (size_t i = 1; i < trial->arrivals.count; i++) {
        int64_t step = (int64_t)arrival_at(trial, i).number - arrival_at(trial, i - 1).number;
        steps += step >= low && step <= high;
    }
    return steps;
}

static double lost_packets(const Trial *trial) {
    return (double)link_counters(trial->link, trial->direction)->dropped.packets;
}

static bool same_arrivals(const Trial *a, const Trial *b) {
    if (a->arrivals.count != b->arrivals.count) return false;
    for (size_t i = 0; i < a->arrivals.count; i++)
        if (arrival_at(a, i).number != arrival_at(b, i).number || delay_at(a, i) != delay_at(b, i))
            return false;
    return true;
}

Test(link, is_perfect_by_default) {
    Link *link = link_create(&(LinkOptions){0});
    Bytes payload;
    cr_assert_eq(link_next_arrival_in(link, LINK_UP), NEVER);
    link_send(link, LINK_UP, text_bytes("hello"), SECONDS(5));
    cr_assert_eq(link_next_arrival_in(link, LINK_UP), SECONDS(5));
    cr_assert_not(link_receive(link, LINK_DOWN, SECONDS(5), &payload));
    cr_assert(link_receive(link, LINK_UP, SECONDS(5), &payload));
    cr_assert(payload.size == 5 && !memcmp(payload.data, "hello", 5));
    cr_assert_eq(link_counters(link, LINK_UP)->delivered.wire_bytes, 5 + 28);
    link_destroy(link);
}

Test(link, an_unlimited_rate_never_overflows) {
    Trial trial = run(&(LinkOptions){.queue_bytes = 1500}, 0, 1000);
    cr_assert_eq(trial.arrivals.count, 1000);
    trial_stop(&trial);
}

Test(link, the_rate_counts_headers) {
    Trial trial = run(&(LinkOptions){.rate_kbit_per_s = 1000, .rtt_ms = 100}, 0, 100);
    for (size_t i = 0; i < 100; i++) cr_assert_eq(delay_at(&trial, i), MILLIS(50 + 8 * (i + 1)));
    trial_stop(&trial);
}

Test(link, a_token_bucket_lets_a_burst_through_and_refills) {
    Trial trial = run(&(LinkOptions){.rate_kbit_per_s = 1000, .bucket_bytes = 2500}, 0, 4);
    send_every(&trial, 0, 4);
    wait_for(&trial, SECONDS(1));
    const int delays_ms[] = {0, 0, 4, 12};
    for (size_t i = 0; i < 8; i++) cr_assert_eq(delay_at(&trial, i), MILLIS(delays_ms[i % 4]));
    trial_stop(&trial);
}

Test(link, a_fast_rate_is_not_rounded_to_microseconds) {
    Trial trial = run(&(LinkOptions){.rate_kbit_per_s = 3000000}, 0, 150);
    cr_assert_eq(longest_delay(&trial), 400);
    trial_stop(&trial);
}

Test(link, a_full_queue_drops_the_newest) {
    Trial trial = run(&(LinkOptions){.rate_kbit_per_s = 64, .queue_bytes = 4500}, 0, 10);
    const LinkCounters *counters = link_counters(trial.link, LINK_DOWN);
    cr_assert_eq(trial.arrivals.count, 4);
    cr_assert_eq(arrival_at(&trial, 3).number, 3);
    cr_assert_eq(counters->offered.wire_bytes, 10000);
    cr_assert_eq(counters->dropped.wire_bytes, 6000);
    cr_assert_eq(counters->overflowed.packets, 6);
    trial_stop(&trial);
}

Test(link, lost_packets_use_capacity) {
    Trial trial = run(&(LinkOptions){.rate_kbit_per_s = 1000, .loss_percent = 50}, 0, 200);
    cr_assert_gt(lost_packets(&trial), 50);
    for (size_t i = 0; i < trial.arrivals.count; i++)
        cr_assert_eq(delay_at(&trial, i), MILLIS(8) * (arrival_at(&trial, i).number + 1));
    trial_stop(&trial);
}

Test(link, loses_its_share_singly_or_in_bursts) {
    const struct {
        double loss_percent, burst_packets, mean_run;
    } cases[] = {{20, 0, 1.25}, {10, 4, 4}, {90, 2, 9}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        LinkOptions options = {.loss_percent = cases[i].loss_percent,
                               .burst_packets = cases[i].burst_packets};
        Trial trial = run(&options, MILLIS(1), 50000);
        double mean_run = lost_packets(&trial) / count_steps(&trial, 2, INT64_MAX);
        cr_assert_float_eq(lost_packets(&trial) / 500, cases[i].loss_percent, 1);
        cr_assert_float_eq(mean_run / cases[i].mean_run, 1, 0.1);
        trial_stop(&trial);
    }
}

Test(link, jitter_keeps_order) {
    Trial trial = run(&(LinkOptions){.rtt_ms = 100, .jitter_ms = 15}, MILLIS(10), 2000);
    cr_assert_eq(count_steps(&trial, 1, 1), 1999);
    for (size_t i = 0; i < 2000; i++) cr_assert_geq(delay_at(&trial, i), MILLIS(35));
    cr_assert(longest_delay(&trial) > MILLIS(64) && longest_delay(&trial) <= MILLIS(65));
    trial_stop(&trial);
}

Test(link, reorders_and_duplicates_on_request) {
    LinkOptions options = {.rtt_ms = 100, .reorder_percent = 2, .duplicate_percent = 1};
    Trial trial = run(&options, MILLIS(50), 20000);
    cr_assert_float_eq(count_steps(&trial, INT64_MIN, -1), 400, 60);
    cr_assert_float_eq(count_steps(&trial, 0, 0), 200, 45);
    cr_assert_eq(lost_packets(&trial), 0);
    trial_stop(&trial);
}

Test(link, drops_what_exceeds_the_mtu) {
    Trial fits = run(&(LinkOptions){.mtu_bytes = WIRE_BYTES}, 0, 1);
    Trial exceeds = run(&(LinkOptions){.mtu_bytes = WIRE_BYTES - 1}, 0, 1);
    cr_assert_eq(lost_packets(&fits), 0);
    cr_assert_eq(lost_packets(&exceeds), 1);
    trial_stop(&fits);
    trial_stop(&exceeds);
}

Test(link, a_change_of_rate_applies_to_a_packet_half_sent) {
    LinkOptions options = {.rate_kbit_per_s = 8,
                           .start = SECONDS(100),
                           .changes = {{MILLIS(500), {.rate_kbit_per_s = 1000}}}};
    Trial trial = run(&options, 0, 2);
    cr_assert_eq(delay_at(&trial, 0), MILLIS(504));
    cr_assert_eq(delay_at(&trial, 1), MILLIS(512));
    trial_stop(&trial);
}

Test(link, a_blackout_loses_everything_while_it_lasts) {
    Trial trial = run(&(LinkOptions){.blackouts = {{SECONDS(1), SECONDS(2)}}}, MILLIS(100), 50);
    cr_assert_eq(lost_packets(&trial), 20);
    cr_assert_eq(arrival_at(&trial, 10).sent, SECONDS(3));
    cr_assert_eq(link_conditions(trial.link, LINK_UP, SECONDS(2)).loss_percent, 100);
    trial_stop(&trial);
}

Test(link, an_override_changes_one_direction) {
    Trial trial = trial_start(&(LinkOptions){
        .loss_percent = 100, .up = {.rate_kbit_per_s = 8, .loss_percent = LINK_ZERO}});
    trial.direction = LINK_UP;
    send_every(&trial, SECONDS(2), 1);
    cr_assert_eq(delay_at(&trial, 0), SECONDS(1));
    cr_assert_eq(link_conditions(trial.link, LINK_DOWN, 0).loss_percent, 100);
    trial_stop(&trial);
}

Test(link, healing_releases_the_queue) {
    Trial trial = trial_start(&(LinkOptions){.rate_kbit_per_s = 1, .loss_percent = 100});
    send_every(&trial, MILLIS(100), 10);
    link_reconfigure(trial.link, &(LinkOptions){0}, trial.now);
    wait_for(&trial, 0);
    cr_assert_eq(trial.arrivals.count, 10);
    trial_stop(&trial);
}

Test(link, repeats_by_seed_whatever_the_clock_and_the_other_direction) {
    LinkOptions options = link_catalog_find("bursty")->options;
    Trial first = run(&options, MILLIS(40), 500);

    options.start = SECONDS(30 * 24 * 3600);
    Trial again = trial_start(&options);
    for (int i = 0; i < 500; i++) {
        link_send(again.link, LINK_UP, text_bytes("noise"), again.now);
        send_every(&again, MILLIS(40), 1);
    }
    wait_for(&again, SECONDS(10));

    options.seed++;
    Trial other = run(&options, MILLIS(40), 500);
    cr_assert(same_arrivals(&first, &again));
    cr_assert_not(same_arrivals(&first, &other));
    trial_stop(&first);
    trial_stop(&again);
    trial_stop(&other);
}

Test(link, a_bulk_transfer_keeps_the_queue_long) {
    LinkOptions options = {
        .rate_kbit_per_s = 1000, .rtt_ms = 40, .queue_bytes = 50000, .bulk_transfer = true};
    Trial trial = run(&options, MILLIS(100), 600);
    cr_assert_gt(trial.arrivals.count, 550);
    for (size_t i = 100; i < trial.arrivals.count; i++)
        cr_assert_gt(delay_at(&trial, i), MILLIS(150));
    cr_assert(longest_delay(&trial) > MILLIS(380) && longest_delay(&trial) <= MILLIS(420));
    trial_stop(&trial);
}

Test(link, a_stream_stalls_instead_of_losing) {
    LinkOptions options = {.stream = true, .rtt_ms = 100, .loss_percent = 20, .mtu_bytes = 100};
    Trial trial = run(&options, MILLIS(20), 1000);
    cr_assert_eq(count_steps(&trial, 1, 1), 999);
    cr_assert_gt(longest_delay(&trial), MILLIS(500));
    cr_assert_float_eq((double)link_counters(trial.link, LINK_DOWN)->retransmitted.packets, 250,
                       50);
    trial_stop(&trial);
}

Test(link, a_stream_outlasts_a_blackout) {
    LinkOptions options = {.stream = true, .rtt_ms = 100, .blackouts = {{0, SECONDS(3)}}};
    Trial trial = run(&options, MILLIS(100), 50);
    cr_assert_eq(count_steps(&trial, 1, 1), 49);
    cr_assert(delay_at(&trial, 0) > SECONDS(3) && delay_at(&trial, 0) < SECONDS(6));
    trial_stop(&trial);
}

Test(link, a_full_stream_refuses_writes) {
    Trial trial =
        trial_start(&(LinkOptions){.stream = true, .rate_kbit_per_s = 64, .queue_bytes = 4000});
    send_every(&trial, 0, 10);
    cr_assert_eq(trial.sent, 4);
    cr_assert(link_is_full(trial.link, LINK_DOWN, trial.now));
    wait_for(&trial, SECONDS(1));
    cr_assert_not(link_is_full(trial.link, LINK_DOWN, trial.now));
    cr_assert_eq(trial.arrivals.count, 4);
    trial_stop(&trial);
}

Test(link, the_catalog_knows_its_links) {
    cr_assert_null(link_catalog_find("dialup"));
    cr_assert(strstr(LINK_NAMES, "lan, mobile, lossy"));
    for (const NamedLink *link = LINK_CATALOG; link->name; link++)
        cr_assert(strstr(LINK_NAMES, link->name));
    Link *step = link_create(&link_catalog_find("step")->options);
    cr_assert_eq(link_conditions(step, LINK_DOWN, SECONDS(19)).rate_kbit_per_s, 1000);
    cr_assert_eq(link_conditions(step, LINK_DOWN, SECONDS(20)).rate_kbit_per_s, 32);
    cr_assert_eq(link_conditions(step, LINK_DOWN, SECONDS(40)).rate_kbit_per_s, 1000);
    link_destroy(step);
}
