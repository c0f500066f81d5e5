#include "server/replication/pacer.h"

#include "protocol/bounds.h"
#include "support/numbers.h"

#include <math.h>

#define QUEUEING_ALLOWED MILLIS(25)
#define JITTER_PER_SAMPLE MILLIS(10)
#define LOSS_TEST_REST SECONDS(20)
#define ROUND_MIN MILLIS(200)
#define PAUSE_MAX SECONDS(3)
#define COMMAND_DEBT_MAX MILLIS(250)
#define IN_FLIGHT_MARGIN MILLIS(150)
#define CAPACITY_WINDOW MILLIS(600)
#define RTT_UNKNOWN MILLIS(300)
#define SAVED_MAX MILLIS(500)
#define HURRY SECONDS(2)
#define HURRY_AFTER_TROUBLE SECONDS(30)

enum {
    QUEUE_SAMPLES_MIN = 2,
    QUEUE_SAMPLES_MAX = 6,
    CUTS_BEFORE_DRAINING = 2,
    PACKETS_TO_SEEM_CLEAN = 40,
    RELAXED_INTERVALS_MAX = 3,
    BYTES_BETWEEN_ACKS_MAX = 1500,
    COPIES_IN_HASTE = 4,
    COPIES_MAX = 16
};

static const double RATE_INITIAL = 4000, RATE_MIN = 400;
static const double CUT = 0.92;
static const double SECOND_THOUGHT = 0.8; /* Cuts again at once if the link is this much slower. */
static const double HEAVY_LOSS = 0.35;
static const double GROWTH_MIN = 0.02, GROWTH_MAX = 0.6; /* In a round. */
static const double CAUTIOUS_ROUNDS = 7, ROUNDS_TO_DOUBLE_GROWTH = 2;
static const double LATE_SHARE = 0.004; /* Of records that may miss with every copy. */

Pacer pacer_create(Micros send_interval, double rate_max, Micros now) {
    return (Pacer){.send_interval = send_interval,
                   .rate_max = rate_max,
                   .rate = fmin(RATE_INITIAL, rate_max),
                   .refilled_at = now - send_interval,
                   .grown_at = now,
                   .hurried_until = now + HURRY,
                   .held_back_at = LONG_AGO,
                   .cut_at = LONG_AGO,
                   .paused_until = LONG_AGO,
                   .loss_test.resting_until = LONG_AGO};
}

static Micros base_rtt(const Pacer *pacer) {
    return pacer->link.samples ? link_lowest_rtt(&pacer->link) : RTT_UNKNOWN;
}

/* The time from a change of rate until an ack shows its effect. */
static Micros round_time(const Pacer *pacer) {
    return MAX(base_rtt(pacer) + ACK_INTERVAL, ROUND_MIN);
}

/* Cutting has not brought the delay down, so it may not be ours. One packet sent alone will tell.
 */
static bool is_draining(const Pacer *pacer) {
    return pacer->cuts_in_a_row >= CUTS_BEFORE_DRAINING;
}

/* Keeps the queue short when the link collapses or the client freezes. Acks get lost too, and the
 * margin allows for as many in a row as we would send copies. */
static double in_flight_limit_bytes(const Pacer *pacer, const Demand *demand) {
    if (is_draining(pacer)) return 0;
    Micros span = base_rtt(pacer) + ACK_INTERVAL * (2 * pacer_copies(pacer) - 1) + IN_FLIGHT_MARGIN;
    return pacer->rate * to_seconds(span) + 2.0 * (double)demand->header_bytes;
}

Budget pacer_budget(Pacer *pacer, const Demand *demand, Micros now) {
    if (pacer->pinned_rate > 0) pacer->rate = pacer->pinned_rate;
    /* An overloaded server's chances are rare, and each must then carry more. */
    Micros elapsed = now - pacer->refilled_at;
    bool was_put_off = pacer->link.samples && elapsed >= 2 * pacer->send_interval;
    Micros saved = MAX(was_put_off ? MIN(elapsed, SAVED_MAX) : 0, pacer->send_interval);
    pacer->tokens =
        fmin(pacer->tokens + pacer->rate * to_seconds(elapsed), pacer->rate * to_seconds(saved));
    pacer->refilled_at = now;

    bool link_is_full = demand->in_flight_packets && pacer->pinned_rate == 0 &&
                        (double)demand->in_flight_bytes >= in_flight_limit_bytes(pacer, demand);
    if (link_is_full) pacer_hurry_acks(pacer, now);
    if (link_is_full) return (Budget){0};
    if (pacer->tokens <= 0) {
        if (demand->due_bytes) pacer_held_back(pacer, now);
        return (Budget){0};
    }
    /* Smaller packets waste the link on headers, and larger ones age on the way. */
    double header_bytes = (double)demand->header_bytes;
    double best_bytes = header_bytes + sqrt(header_bytes * (double)demand->due_bytes);
    return (Budget){.due_bytes = (size_t)fmax(pacer->tokens, best_bytes),
                    .spare_bytes = (size_t)pacer->tokens};
}

void pacer_spend(Pacer *pacer, size_t wire_bytes) {
    pacer->tokens -= (double)wire_bytes;
}

void pacer_spend_on_commands(Pacer *pacer, size_t wire_bytes) {
    double deepest = fmin(pacer->tokens, -pacer->rate * to_seconds(COMMAND_DEBT_MAX));
    pacer->tokens = fmax(pacer->tokens - (double)wire_bytes, deepest);
}

bool pacer_is_pausing(const Pacer *pacer, Micros now) {
    return now < pacer->paused_until || is_draining(pacer);
}

void pacer_held_back(Pacer *pacer, Micros now) {
    /* Once is only a burst. */
    if (pacer->held_back_at < now && now - pacer->held_back_at < pacer->send_interval * 3 / 2)
        pacer_hurry_acks(pacer, now);
    pacer->held_back_at = now;
}

static void set_rate(Pacer *pacer, double rate) {
    pacer->rate = CLAMP(rate, RATE_MIN, pacer->rate_max);
}

/* With a queue, packets arrive at the link's own pace. Those lost at random used it as well, but
 * losses far beyond the usual were dropped in front of it. */
static double capacity(const Pacer *pacer) {
    Throughput passed = link_busy_throughput(&pacer->link, CAPACITY_WINDOW, QUEUEING_ALLOWED);
    double usual_loss = fmin(pacer->link.loss, 0.3);
    return passed.sent > 0 ? fmin(passed.sent, passed.delivered / (1 - 2 * usual_loss))
                           : pacer->rate;
}

static void cut(Pacer *pacer, const AckSample *sample, Micros now) {
    pacer->hurried_until = now + HURRY_AFTER_TROUBLE;
    double link_rate = fmax(capacity(pacer), RATE_MIN);
    bool sees_last_cut = sample->sent_at > pacer->cut_at;
    bool was_draining = is_draining(pacer);
    bool is_worse_than_thought = link_rate < SECOND_THOUGHT * pacer->rate;
    if (sees_last_cut) {
        if (!pacer->cuts_in_a_row++) pacer->rate_before_cuts = pacer->rate;
        pacer->rate_before_last_cut = pacer->rate;
    }
    /* Packets from before the cut still come out of the queue, and sharpen the estimate. */
    set_rate(pacer, fmin(fmax(pacer->rate_before_last_cut, pacer->rate), link_rate) * CUT);
    if (!sees_last_cut && !is_worse_than_thought) return;
    pacer->cut_at = now;
    pacer->calm_rounds = 0;

    /* The queue that this packet met, itself and what went in behind it, less what has come out. */
    Micros queue =
        link_queueing(&pacer->link, 1) +
        from_seconds((double)(sample->burst_bytes + sample->in_flight_bytes) / link_rate) -
        (now - sample->sent_at);
    Micros pause = CLAMP(queue, 0, PAUSE_MAX);
    pacer->tokens = fmin(pacer->tokens, -pacer->rate * to_seconds(pause));
    pacer->paused_until = now + pause;
    if (!was_draining) pacer->drained_by = pacer->paused_until + round_time(pacer);
    pacer->refilled_at = now;
}

/* Slowly near the rate that last filled the link, then faster and faster. */
static void grow(Pacer *pacer, double rounds, Micros now) {
    pacer->calm_rounds += rounds;
    if (now - pacer->held_back_at > round_time(pacer)) return;
    double boldness = fmax(pacer->calm_rounds - CAUTIOUS_ROUNDS, 0) / ROUNDS_TO_DOUBLE_GROWTH;
    double growth = pacer->cut_at == LONG_AGO
                        ? GROWTH_MAX
                        : fmin(GROWTH_MIN * exp2(fmin(boldness, 10)), GROWTH_MAX);

    /* A link that drops instead of queueing shows no delay, only that no more gets through. */
    double ceiling = 2 * link_throughput(&pacer->link, SECONDS(1)).delivered;
    double grown = pacer->rate * pow(1 + growth, rounds);
    set_rate(pacer, ceiling > 0 ? fmin(grown, fmax(ceiling, pacer->rate)) : grown);
}

/* Heavy loss comes from a bad radio, or from a link that drops what exceeds its rate. Only slowing
 * down tells them apart: if the loss stays, it is not ours, and we stop trying for a while. */
static void test_heavy_loss(Pacer *pacer, Micros now) {
    const LinkEstimate *link = &pacer->link;
    LossTest *test = &pacer->loss_test;
    double delivered = link_throughput(link, SECONDS(1)).delivered;
    if (test->verdict_at_sample && link->samples >= test->verdict_at_sample) {
        test->verdict_at_sample = 0;
        if (link_steady_loss(link) < HEAVY_LOSS / 2) return;
        set_rate(pacer, fmax(pacer->rate, test->rate_before));
        test->resting_until = now + LOSS_TEST_REST;
    } else if (!test->verdict_at_sample && now >= test->resting_until && delivered > 0 &&
               link_steady_loss(link) > HEAVY_LOSS) {
        *test = (LossTest){pacer->rate, link->samples + ARRIVALS_KEPT, now};
        set_rate(pacer, fmin(pacer->rate, delivered * CUT));
        pacer->cut_at = now;
        pacer->calm_rounds = 0;
    }
}

static void judge_hurry(Pacer *pacer, const AckSample *sample, Micros now) {
    const LinkEstimate *link = &pacer->link;
    if (sample->lost_bytes) pacer->hurried_until = now + HURRY_AFTER_TROUBLE;
    if (pacer->pinned_rate > 0 || link_queueing(link, 1) > QUEUEING_ALLOWED)
        pacer_hurry_acks(pacer, now);
    /* Late news of a collapse is harmless only while too little is sent to make a long queue. */
    double sent = fmax(link_throughput(link, SECONDS(1)).sent, 1);
    double intervals = floor(BYTES_BETWEEN_ACKS_MAX / sent / to_seconds(ACK_INTERVAL));
    pacer->relaxed_interval = ACK_INTERVAL * (Micros)CLAMP(intervals, 1, RELAXED_INTERVALS_MAX);
}

void pacer_on_ack(Pacer *pacer, const AckSample *sample, Micros now) {
    LinkEstimate *link = &pacer->link;
    bool follows_outage = link->samples > 1 && link->samples_since_gap <= 2;
    link_estimate_on_ack(link, sample, pacer->rate, now);
    double rounds = fmin(to_seconds(now - pacer->grown_at) / to_seconds(round_time(pacer)), 1);
    pacer->grown_at = now;
    judge_hurry(pacer, sample, now);
    if (pacer->pinned_rate > 0) return;

    /* The more jitter, the more samples in a row it takes to show a queue. */
    Micros allowed = QUEUEING_ALLOWED + 2 * link->jitter;
    size_t samples = MIN(QUEUE_SAMPLES_MIN + link->jitter / JITTER_PER_SAMPLE, QUEUE_SAMPLES_MAX);
    bool sees_last_cut = sample->sent_at > pacer->cut_at;
    if (sees_last_cut && link_excess(link) <= allowed) pacer->cuts_in_a_row = 0;

    /* While commands flow no packet is ever alone, and having waited long enough must do. */
    if (is_draining(pacer) && (sample->alone || sample->sent_at >= pacer->drained_by)) {
        link_estimate_raise_floor(link, sample, now);
        set_rate(pacer, pacer->rate_before_cuts);
        pacer->cuts_in_a_row = 0;
    } else if (link_queueing(link, samples) > allowed) {
        cut(pacer, sample, now);
    } else if (sees_last_cut && link_queueing(link, 1) <= allowed) {
        grow(pacer, rounds, now);
    }
    /* Twice in a row is no accident: the link passes our probes and drops our packets. */
    if (sample->after_outage && follows_outage) set_rate(pacer, pacer->rate / 2);
    test_heavy_loss(pacer, now);
}

unsigned copies_for_loss(double loss, double loss_after_a_loss) {
    unsigned copies = 1;
    for (double all_lost = loss; all_lost > LATE_SHARE && copies < COPIES_MAX; copies++)
        all_lost *= loss_after_a_loss;
    return copies;
}

unsigned pacer_copies(const Pacer *pacer) {
    const LinkEstimate *link = &pacer->link;
    if (pacer->pinned_copies) return pacer->pinned_copies;
    if (pacer->starts_in_haste && !link->samples) return COPIES_IN_HASTE;
    if (link->loss <= LATE_SHARE) return 1;
    return copies_for_loss(link->loss, fmax(link->loss, link->repeated_loss / link->loss));
}

void pacer_hurry_acks(Pacer *pacer, Micros now) {
    pacer->hurried_until = MAX(pacer->hurried_until, now + HURRY);
}

Micros pacer_ack_interval(const Pacer *pacer, Micros now) {
    bool is_known_clean = pacer->link.outcomes >= PACKETS_TO_SEEM_CLEAN;
    return is_known_clean && now >= pacer->hurried_until ? pacer->relaxed_interval : ACK_INTERVAL;
}

Micros pacer_ack_timeout(const Pacer *pacer, Micros now) {
    const LinkEstimate *link = &pacer->link;
    Micros rtt = link->samples ? link->rtt + 2 * link->rtt_variation : RTT_UNKNOWN;
    return rtt + pacer_ack_interval(pacer, now) + MILLIS(20);
}
