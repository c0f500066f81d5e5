#include "server/replication/pacer.h"

#include "protocol/bounds.h"
#include "support/numbers.h"

#include <math.h>

#define OVERSHOOT_MAX MILLIS(150)
#define LAN_RTT_MAX MILLIS(20)
#define PAUSE_MAX SECONDS(3)
#define HOLD_STEP SECONDS(4)
#define HOLD_MAX SECONDS(16)
#define HURRY SECONDS(2)

enum {
    BYTES_BETWEEN_ACKS_MAX = 1500,
    PACKETS_TO_SEEM_CLEAN = 600,
    COPIES_UNTIL_PROVEN = 4,
    COPIES_MAX = 16
};

static const double RATE_INITIAL = 4000;
static const double RATE_MIN = 400;
static const double HEADROOM = 0.08; /* Left unused, so that a queue drains and stays away. */
static const double EVIDENCE_NEEDED = 2;
static const double LOSS_MARGIN = 0.3; /* In the share of acks, over the usual. */
static const double GROWTH_MAX = 0.6;  /* In a round. */
static const double PROBE_SHARE =
    0.3; /* Of the slack, that one round of gentle growth may queue. */
static const double GENTLE_ROUNDS = 5;
static const double LOSS_WORTH_A_PROBE = 0.03;
static const double LATE_SHARE = 0.004; /* Of records that may miss with every copy. */

Pacer pacer_create(double rate_max, Micros rtt, Micros now) {
    return (Pacer){.link = {.rtt = MAX(rtt, ACK_INTERVAL), .least_rtt = rtt ? rtt : SECONDS(1)},
                   .rate = fmin(RATE_INITIAL, rate_max),
                   .rate_max = rate_max,
                   .calm_rounds = INFINITY,
                   .sent_at = now,
                   .held_back_at = LONG_AGO,
                   .acked_at = now,
                   .hurried_until = NEVER};
}

/* The time from a change of rate until an ack shows its effect. */
static Micros round_time(const Pacer *pacer) {
    return pacer->link.rtt + ACK_INTERVAL;
}

static double in_rounds(const Pacer *pacer, Micros time) {
    return (double)time / (double)round_time(pacer);
}

static bool is_held_back(const Pacer *pacer, Micros now) {
    return now - pacer->held_back_at < round_time(pacer);
}

static void set_rate(Pacer *pacer, double rate) {
    pacer->rate = CLAMP(rate, RATE_MIN, pacer->rate_max);
}

/* The loss is measured on few packets, and one copy too many costs less than one too few. */
static unsigned copies_measured(const LinkEstimate *link) {
    return copies_for_loss(2 * link->loss, link_loss_after_a_loss(link));
}

static Micros wait_for_ack(const Pacer *pacer, Micros unacked_since, Micros now) {
    if (unacked_since == NEVER) return 0;
    return MAX(now - MAX(pacer->acked_at, unacked_since + pacer->link.rtt), 0);
}

double pacer_allowed_rate(const Pacer *pacer, Micros unacked_since, Micros now) {
    if (pacer->pinned_rate > 0) return pacer->pinned_rate;
    if (pacer->is_draining && now < pacer->drain.ends_at) return 0;
    if (!pacer->link.samples) return pacer->rate; /* No ack has yet shown when to expect one. */
    /* Acks get lost too, so patience allows for twice as many in a row as we would send copies. */
    Micros patience = MAX(pacer->ack_wait, ACK_INTERVAL) * 2 * copies_measured(&pacer->link) +
                      pacer_ack_interval(pacer, now) + 2 * link_slack(&pacer->link);
    double overdue = (double)wait_for_ack(pacer, unacked_since, now) / (double)patience;
    /* By this curve, all that a dead link is sent after that adds up to half as much again. */
    return overdue > 1 ? fmax(pacer->rate / pow(overdue, 3), RATE_MIN) : pacer->rate;
}

size_t pacer_on_sent(Pacer *pacer, size_t wire_bytes, Micros now) {
    /* It fades faster than the rate, or steady sending would count as one endless burst. */
    double passed_bytes = 2 * pacer->rate * to_seconds(now - pacer->sent_at);
    pacer->burst_bytes = fmax(pacer->burst_bytes - passed_bytes, 0) + (double)wire_bytes;
    pacer->sent_at = now;
    return (size_t)pacer->burst_bytes;
}

void pacer_on_held_back(Pacer *pacer, Micros now) {
    /* Once is only a burst. */
    if (pacer->held_back_at < now && now - pacer->held_back_at < ACK_INTERVAL)
        pacer_hurry_acks(pacer, now);
    pacer->held_back_at = now;
}

/* At 1 it is enough. More loss says no more, since it does not show how slow the link is. */
static double strength(const Evidence *evidence) {
    return (evidence->of_queueing + fmin(evidence->of_loss, EVIDENCE_NEEDED)) / EVIDENCE_NEEDED;
}

/* A deep queue shows in one ack and a shallow one in several, while jitter never adds up. A queue
 * that is too short to show drops packets instead, more often than is usual on this link. */
static void weigh(Evidence *evidence, const LinkEstimate *link, const AckSample *sample,
                  Micros slack) {
    double excess = (double)link->queueing / (double)slack - 1;
    evidence->of_queueing =
        fmax(evidence->of_queueing + (excess < 0 ? 2 * fmax(excess, -1) : excess), 0);

    bool has_lost = 5 * sample->lost_bytes > sample->sent_bytes;
    evidence->of_loss = fmax(evidence->of_loss + has_lost - evidence->usual_loss - LOSS_MARGIN, 0);
    if (3 * link->queueing < slack)
        evidence->usual_loss += (has_lost - evidence->usual_loss) /
                                (double)MIN(link->samples + 4, UINT64_C(4) * ARRIVALS_KEPT);
    evidence->acks++;
}

/* The first growth is bold and is sure to end in a queue, so a hint of one is enough. */
static bool has_filled_link(const Pacer *pacer, Micros now) {
    bool is_searching = pacer->found_rate == 0 && is_held_back(pacer, now);
    return strength(&pacer->evidence) >= 1 || (is_searching && pacer->evidence.of_queueing > 0);
}

static void begin_drain(Pacer *pacer, Micros now) {
    pacer->is_draining = true;
    pacer->drain = (Drain){.began_at = now,
                           .ends_at = NEVER,
                           .rate_before = pacer->rate,
                           .calm_rounds_before = pacer->calm_rounds,
                           .depth = 1,
                           .was_held_back = is_held_back(pacer, now)};
}

/* Packets from before the pause still come out of the queue at the link's own pace, and each one
 * sharpens the estimate. */
static void measure_queue(Pacer *pacer, const AckSample *sample, Micros now) {
    const LinkEstimate *link = &pacer->link;
    Drain *drain = &pacer->drain;
    double link_rate = fmax(link_throughput(link, MAX(pacer->evidence.acks, 2)).passed, RATE_MIN);
    /* A sender that uses little of its rate sees little get through, so it needs more evidence. */
    drain->depth =
        fmax(drain->depth, strength(&pacer->evidence) * (drain->was_held_back ? 1.5 : 0.5));
    set_rate(pacer, fmax(fmin(link_rate, drain->rate_before) * (1 - HEADROOM),
                         drain->rate_before / drain->depth));
    drain->queueing = link->queueing;

    /* The queue that this packet met and what went in behind it, less what has come out since. */
    Micros own_time = from_seconds((double)sample->burst_bytes / link_rate);
    Micros left = link->queueing - link_slack(link) / 2 + own_time +
                  from_seconds((double)sample->in_flight_bytes / link_rate) -
                  (now - sample->sent_at);
    left = MIN(left, 4 * link->queueing);
    if (now < drain->ends_at || left > own_time + link_slack(link))
        drain->ends_at = now + CLAMP(left, 0, PAUSE_MAX);
}

/* The pause would have shortened a queue of ours. Any other delay comes from a longer path or from
 * another sender, and yielding to it would only make the player staler. */
static void end_drain(Pacer *pacer) {
    LinkEstimate *link = &pacer->link;
    const Drain *drain = &pacer->drain;
    bool has_stayed =
        link->queueing > link_slack(link) &&
        5 * (drain->queueing - link->queueing) <= 2 * (drain->ends_at - drain->began_at);
    /* Each probe past the limit costs a little delay, so a limit that is sure is probed seldom. */
    bool is_same_limit = !has_stayed &&
                         drain->rate_before * (1 - HEADROOM / 2) > pacer->found_rate &&
                         fabs(pacer->rate - pacer->found_rate) < 2 * HEADROOM * pacer->found_rate;
    pacer->hold_time = is_same_limit ? MIN(2 * pacer->hold_time + HOLD_STEP, HOLD_MAX) : 0;
    pacer->calm_rounds =
        has_stayed ? drain->calm_rounds_before : -in_rounds(pacer, pacer->hold_time);
    if (has_stayed) {
        link_estimate_accept_delay(link);
        pacer->rate = drain->rate_before;
    }
    pacer->found_rate = pacer->rate;
    pacer->evidence = (Evidence){.usual_loss = pacer->evidence.usual_loss};
    pacer->is_draining = false;
}

/* Gently near the rate that last filled the link, then faster and faster. */
static double growth_in_a_round(const Pacer *pacer) {
    if (pacer->calm_rounds < 0) return 0;
    Micros header_time =
        from_seconds((UDP_IP_HEADER_BYTES + ENET_HEADER_BYTES + SEALING_BYTES) / pacer->rate);
    double gentle = PROBE_SHARE * in_rounds(pacer, link_slack(&pacer->link) + header_time);
    /* What overshoots in a round stays in the queue, so long rounds are less bold. */
    double boldest = CLAMP(in_rounds(pacer, OVERSHOOT_MAX), GROWTH_MAX / 2, GROWTH_MAX);
    return fmin(gentle * exp2(fmax(pacer->calm_rounds - GENTLE_ROUNDS, 0) / 2), boldest);
}

static void grow(Pacer *pacer, const AckSample *sample, double rounds, Micros now) {
    const LinkEstimate *link = &pacer->link;
    /* A limit that has been found twice is approached more slowly too. */
    if (pacer->hold_time && pacer->calm_rounds >= 0) rounds /= 3;
    pacer->calm_rounds += rounds;
    /* Packets come sooner than their size allows, so the link has become faster. */
    if (link->queueing + sample->blind < -3 * link_slack(link) / 2) {
        pacer->calm_rounds = fmax(pacer->calm_rounds, GENTLE_ROUNDS);
        pacer->hold_time = 0;
    }
    /* An unused rate is not tested, so it grows only as far as a new link is trusted. */
    double tested = is_held_back(pacer, now) ? 2 * link_throughput(link, SIZE_MAX).delivered : 0;
    double grown = pacer->rate * pow(1 + growth_in_a_round(pacer), rounds);
    set_rate(pacer, fmax(pacer->rate, fmin(grown, fmax(tested, RATE_INITIAL))));
}

static void judge_hurry(Pacer *pacer, Micros now) {
    const LinkEstimate *link = &pacer->link;
    bool is_young = link->samples <= ARRIVALS_KEPT;
    if (is_young || pacer->pinned_rate > 0 || copies_measured(link) > 1 ||
        link->queueing > link_slack(link))
        pacer_hurry_acks(pacer, now);
    /* Late news of a collapse is harmless only while too little is sent to make a long queue. */
    double sent = fmax(link_throughput(link, SIZE_MAX).sent, 1);
    double intervals = floor(BYTES_BETWEEN_ACKS_MAX / sent / to_seconds(ACK_INTERVAL));
    pacer->relaxed_interval = ACK_INTERVAL * (Micros)CLAMP(intervals, 1, 3);
}

void pacer_on_ack(Pacer *pacer, const AckSample *sample, Micros unacked_since, Micros now) {
    LinkEstimate *link = &pacer->link;
    double rounds = fmin(in_rounds(pacer, now - pacer->acked_at), 1);
    Micros slack = link_slack(link); /* As it was, so that a sudden queue cannot pass for jitter. */
    pacer->ack_wait +=
        (MIN(wait_for_ack(pacer, unacked_since, now), SECONDS(1)) - pacer->ack_wait) / 8;
    pacer->acked_at = now;
    if (pacer->pinned_rate > 0) pacer->rate = pacer->pinned_rate;
    link_estimate_on_ack(link, sample, pacer->rate);
    judge_hurry(pacer, now);
    if (pacer->pinned_rate > 0 || link->samples == 1) return;

    if (link->samples == 2 && link_rate_by_size(link) > 0) {
        set_rate(pacer, link_rate_by_size(link));
        if (pacer->rate < RATE_INITIAL) pacer->calm_rounds = GENTLE_ROUNDS;
    } else if (pacer->is_draining && sample->sent_at >= pacer->drain.began_at) {
        if (sample->sent_at >= pacer->drain.ends_at) end_drain(pacer);
    } else {
        weigh(&pacer->evidence, link, sample, slack);
        if (!pacer->is_draining && has_filled_link(pacer, now)) begin_drain(pacer, now);
        if (pacer->is_draining)
            measure_queue(pacer, sample, now);
        else if (link->queueing <= slack && pacer->evidence.of_loss < 2 * LOSS_MARGIN)
            grow(pacer, sample, rounds, now);
        if (!pacer->is_draining && strength(&pacer->evidence) == 0) pacer->evidence.acks = 0;
    }
    /* A burst that was back within a round trip shows at least that rate. */
    if (pacer->found_rate == 0 && !pacer->is_draining)
        set_rate(pacer, fmax(pacer->rate,
                             (double)sample->burst_bytes / to_seconds(MAX(sample->rtt, slack))));
}

unsigned copies_for_loss(double loss, double loss_after_a_loss) {
    unsigned copies = 1;
    for (double all_lost = loss; all_lost > LATE_SHARE && copies < COPIES_MAX; copies++)
        all_lost *= loss_after_a_loss;
    return copies;
}

/* The first loss would otherwise cost a round trip, and it comes to most links that are not near.
 * A link that has been full has no room for that precaution. */
unsigned pacer_copies(const Pacer *pacer) {
    const LinkEstimate *link = &pacer->link;
    if (pacer->pinned_copies) return pacer->pinned_copies;
    bool is_unproven = link->outcomes < PACKETS_TO_SEEM_CLEAN && link->least_rtt > LAN_RTT_MAX &&
                       pacer->found_rate == 0;
    return MAX(copies_measured(link), is_unproven ? COPIES_UNTIL_PROVEN : 1U);
}

double pacer_rate_with_repeats(const Pacer *pacer) {
    if (pacer->pinned_rate > 0) return pacer->pinned_rate;
    if (copies_measured(&pacer->link) == 1) return fmin(pacer->rate / 2, RATE_INITIAL);
    return fmax(1.25 * link_throughput(&pacer->link, SIZE_MAX).sent, 2 * RATE_INITIAL);
}

bool pacer_grows_for_repeats(const Pacer *pacer) {
    return pacer->link.loss > (pacer->found_rate > 0 ? LOSS_WORTH_A_PROBE : 0);
}

void pacer_hurry_acks(Pacer *pacer, Micros now) {
    if (pacer->link.samples) pacer->hurried_until = now + HURRY;
}

Micros pacer_ack_interval(const Pacer *pacer, Micros now) {
    return now < pacer->hurried_until ? ACK_INTERVAL : pacer->relaxed_interval;
}

Micros pacer_ack_timeout(const Pacer *pacer, Micros now) {
    return pacer->link.rtt + 2 * link_slack(&pacer->link) + pacer_ack_interval(pacer, now);
}
