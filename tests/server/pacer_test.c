/* The pacer as a function of facts: a sender that always has more, on a path that is a few numbers.
 */
#include "server/replication/budget.h"
#include "server/replication/pacer.h"
#include "support/memory.h"
#include "support/numbers.h"
#include "support/random.h"
#include "tests/helpers/check.h"

#include <math.h>
#include <string.h>

#define TURN MILLIS(50)

typedef struct Packet {
    Micros sent_at, arrives_at; /* NEVER if it is lost. */
    size_t size_bytes;
} Packet;

typedef struct Path {
    double bytes_per_s;
    Micros one_way, jitter;
    Micros queue_max; /* (none) */
    bool is_policed;  /* The queue is a bucket of tokens, and delays nothing. */
    Micros download;  /* Another sender fills a queue of this length, over and over. */
    double loss;
    double demand_bytes_per_s; /* (endless) */

    Pacer pacer;
    Random random;
    Micros now, busy_until;
    ARRAY(Packet) in_flight;
    double sent_bytes; /* These two are of the last run. */
    Micros longest_queue;
} Path;

static Path path;

static void stop(void) {
    free(path.in_flight.items);
    pacer_free(&path.pacer);
}

TestSuite(pacer, .fini = stop);

static void start(Path conditions) {
    stop();
    path = conditions;
    path.pacer = pacer_create(1e7, 2 * path.one_way, 0);
}

static Micros unacked_since(void) {
    return path.in_flight.count ? path.in_flight.items[0].sent_at : NEVER;
}

static Micros others_delay(void) {
    return path.download / 2 + path.now % SECONDS(10) * (path.download / 2) / SECONDS(10);
}

static void send_one(void) {
    double rate = pacer_allowed_rate(&path.pacer, unacked_since(), path.now);
    if (path.demand_bytes_per_s > 0 && rate > path.demand_bytes_per_s)
        rate = path.demand_bytes_per_s;
    else
        pacer_on_held_back(&path.pacer, path.now);
    size_t size_bytes = (size_t)(rate * to_seconds(TURN));
    if (!size_bytes) return;
    Packet packet = {path.now, NEVER, size_bytes};
    pacer_on_sent(&path.pacer, size_bytes, path.now);
    Micros queue = MAX(path.busy_until - path.now, 0);
    if (!path.queue_max || queue < path.queue_max) {
        path.busy_until = path.now + queue + from_seconds((double)size_bytes / path.bytes_per_s);
        Micros jitter = (Micros)(random_unit(&path.random) * (double)path.jitter);
        Micros passed_at = path.is_policed ? path.now : path.busy_until;
        if (!random_chance(&path.random, path.loss))
            packet.arrives_at = passed_at + path.one_way + jitter + others_delay();
    }
    path.longest_queue = MAX(path.longest_queue, queue);
    path.sent_bytes += (double)size_bytes;
    ARRAY_PUSH(path.in_flight, packet);
}

static void take_ack(void) {
    size_t decided = 0;
    for (size_t i = 0; i < path.in_flight.count; i++)
        if (path.in_flight.items[i].arrives_at <= path.now - path.one_way) decided = i + 1;
    if (!decided) return;
    Packet *packets = path.in_flight.items, newest = packets[decided - 1];
    Fate fates[256];
    cr_assert_leq(decided, COUNT_OF(fates));
    AckSample sample = {.fates = fates,
                        .count = decided,
                        .rtt = newest.arrives_at + path.one_way - newest.sent_at,
                        .arrival_ms = (uint16_t)(60000 + newest.arrives_at / 1000)};
    for (size_t i = 0; i < decided; i++)
        fates[i] = (Fate){.sent_at = packets[i].sent_at,
                          .own_bytes = (uint32_t)packets[i].size_bytes,
                          .arrived = packets[i].arrives_at != NEVER};
    for (size_t i = decided; i < path.in_flight.count; i++)
        sample.in_flight_bytes += packets[i].size_bytes;
    pacer_on_ack(&path.pacer, &sample, unacked_since(), path.now);
    path.in_flight.count -= decided;
    memmove(packets, packets + decided, path.in_flight.count * sizeof *packets);
}

/* Returns the mean rate of sending. */
static double run_for(Micros duration) {
    path.sent_bytes = 0;
    path.longest_queue = 0;
    for (Micros end = path.now + duration; path.now < end; path.now += TURN) {
        if (path.now % (2 * TURN) == 0) take_ack();
        send_one();
    }
    return path.sent_bytes / to_seconds(duration);
}

Test(pacer, settles_just_under_any_rate_with_little_queue) {
    for (int bytes_per_s = 2000; bytes_per_s < 2000000; bytes_per_s *= 3) {
        for (Micros one_way = MILLIS(5); one_way < MILLIS(200); one_way *= 3) {
            start((Path){.bytes_per_s = bytes_per_s, .one_way = one_way});
            run_for(SECONDS(20));
            assert_between(run_for(SECONDS(60)) / bytes_per_s, 0.88, 1);
            assert_between(path.longest_queue, 0, MILLIS(120) + one_way);
        }
    }
}

Test(pacer, follows_a_link_down_within_a_second_and_up_within_five) {
    start((Path){.bytes_per_s = 16000, .one_way = MILLIS(50)});
    run_for(SECONDS(30));
    path.bytes_per_s = 4000;
    run_for(SECONDS(1));
    assert_between(path.pacer.rate, 3400, 4000);
    run_for(SECONDS(30));
    path.bytes_per_s = 100000;
    run_for(SECONDS(5));
    cr_assert_gt(path.pacer.rate, 12000);
}

Test(pacer, yields_neither_to_random_loss_nor_to_jitter) {
    start((Path){.bytes_per_s = 8000, .one_way = MILLIS(100), .jitter = MILLIS(60), .loss = 0.2});
    run_for(SECONDS(20));
    assert_between(run_for(SECONDS(60)), 6400, 8000);
    assert_between(pacer_copies(&path.pacer), 4, 10);
}

Test(pacer, finds_a_queue_that_is_too_short_to_show_by_its_loss) {
    start((Path){.bytes_per_s = 8000, .one_way = MILLIS(50), .queue_max = MILLIS(1)});
    run_for(SECONDS(20));
    assert_between(run_for(SECONDS(60)), 5000, 8400);
}

Test(pacer, finds_a_policer_that_delays_nothing) {
    for (int bytes_per_s = 5000; bytes_per_s < 50000; bytes_per_s += bytes_per_s / 6) {
        start((Path){.bytes_per_s = bytes_per_s,
                     .one_way = MILLIS(50),
                     .queue_max = MILLIS(500),
                     .is_policed = true});
        run_for(SECONDS(20));
        assert_between(run_for(SECONDS(60)) / bytes_per_s, 0.8, 1.125);
    }
}

Test(pacer, does_not_yield_to_the_queue_of_a_download) {
    start((Path){.bytes_per_s = 125000,
                 .one_way = MILLIS(30),
                 .download = MILLIS(500),
                 .demand_bytes_per_s = 8000});
    run_for(SECONDS(10));
    assert_between(run_for(SECONDS(60)), 0.9 * 8000, 8000);
}

Test(pacer, lets_the_model_rest_on_a_link_with_room_and_still_sees_it_collapse) {
    start((Path){.bytes_per_s = 1e6, .one_way = MILLIS(50), .demand_bytes_per_s = 8000});
    run_for(SECONDS(10));
    cr_assert_null(path.pacer.model.all);
    path.bytes_per_s = 2000;
    run_for(SECONDS(1));
    assert_between(path.pacer.rate, 1700, 2000);
}

/* A client may claim anything. */
Test(pacer, keeps_a_rate_within_bounds_whatever_the_acks_say) {
    for (uint64_t seed = 0; seed < 40; seed++) {
        start((Path){.one_way = MILLIS(seed * 20), .random = {seed}});
        Random *random = &path.random;
        for (int acks = 0; acks < 100; acks++) {
            Fate fates[40];
            size_t count = 1 + random_next(random) % COUNT_OF(fates);
            for (size_t i = 0; i < count; i++)
                fates[i] =
                    (Fate){path.now += (Micros)(random_next(random) % 2) * (1 << seed % 24),
                           (uint32_t)random_next(random) >> (8 + seed % 24), 0,
                           60 + (uint32_t)random_next(random) % 1100, random_chance(random, 0.5)};
            AckSample sample = {fates,
                                count,
                                (Micros)(random_next(random) % SECONDS(9)),
                                (uint16_t)random_next(random),
                                MILLIS(seed % 3 ? 0 : 65535),
                                0};
            pacer_on_ack(&path.pacer, &sample, NEVER, path.now);
            assert_between(path.pacer.rate, 400, 1e7);
            assert_between(path.pacer.paused_until, 0, path.now + SECONDS(3));
            cr_assert(isfinite(path.pacer.model.best.base), "seed %d", (int)seed);
        }
    }
}

Test(pacer, takes_a_delay_that_stays_for_a_longer_path) {
    start((Path){.bytes_per_s = 1e6, .one_way = MILLIS(30), .demand_bytes_per_s = 8000});
    run_for(SECONDS(10));
    path.one_way = MILLIS(200);
    run_for(SECONDS(3));
    assert_between(run_for(SECONDS(10)), 7900, 8000);
}

Test(pacer, does_not_trust_a_rate_that_it_has_not_used) {
    start((Path){.bytes_per_s = 1e6, .one_way = MILLIS(50), .demand_bytes_per_s = 8000});
    run_for(SECONDS(60));
    assert_between(path.pacer.rate, 8000, 20000);
}

Test(pacer, sends_a_dead_link_little_and_resumes_at_the_old_rate) {
    start((Path){.bytes_per_s = 100000, .one_way = MILLIS(50)});
    run_for(SECONDS(20));
    path.loss = 1;
    assert_between(run_for(SECONDS(8)) * 8, 0, 100000);
    path.loss = 0;
    run_for(SECONDS(1));
    cr_assert_gt(run_for(SECONDS(3)), 80000);
}

/* The bytes that each stream gets of 10,000 a second, in ten seconds. */
static void share(double sync_demand_bytes, size_t reliable_demand_bytes, double got[2]) {
    Budget budget = {0};
    got[0] = got[1] = 0;
    for (Micros now = TURN; now <= SECONDS(10); now += TURN) {
        budget_fill(&budget, 10000, TURN, now);
        double sync_bytes = fmin(fmax(budget.sync_bytes, 0), sync_demand_bytes);
        budget.sync_bytes -= sync_bytes;
        ReliableDemand demand = {.waiting_bytes = reliable_demand_bytes, .phase = AFTER_STATE};
        size_t reliable_bytes = MIN(budget_allow_reliable(&budget, &demand), reliable_demand_bytes);
        budget.reliable_bytes -= (double)reliable_bytes;
        got[0] += sync_bytes;
        got[1] += (double)reliable_bytes;
    }
}

Test(budget, state_keeps_a_quarter_and_each_stream_gets_what_the_other_leaves) {
    double got[2];
    share(1e9, 1000000, got);
    assert_between(got[0], 24500, 25500);
    assert_between(got[1], 74500, 75500);
    share(50, 1000000, got);
    assert_between(got[1], 89500, 90000);
    share(1e9, 50, got);
    assert_between(got[0], 89000, 90000);
    assert_int(got[1], 10000);
}
