#include "server/replication/pacer.h"

#include "protocol/bounds.h"
#include "support/numbers.h"

#include <math.h>

#define LAN_RTT_MAX MILLIS(20)
#define PAUSE_MAX SECONDS(3)
#define HURRY SECONDS(2)
#define QUICK_REPEATS_TIME MILLIS(500)

enum {
    BYTES_BETWEEN_ACKS_MAX = 1500,
    ACKS_TO_KNOW_A_LINK = 16,
    PACKETS_TO_SEEM_CLEAN = 600,
    COPIES_UNTIL_PROVEN = 4,
    COPIES_MAX = 16
};

static const double RATE_INITIAL = 4000;
static const double RATE_MIN = 400;
static const double CEILING_RECOVERY_SECONDS = 8;
static const double GROWTH_MAX = 2.5; /* Of what has been delivered. */
static const double LOSS_WORTH_A_PROBE = 0.03;
static const double LATE_SHARE = 0.004; /* Of records that may miss with every copy. */

Pacer pacer_create(double rate_max, Micros rtt, Micros now) {
    return (Pacer){.link = {.rtt = MAX(rtt, ACK_INTERVAL),
                            .least_rtt = rtt ? rtt : SECONDS(1),
                            .last.sent_at = now},
                   .model = link_model_create(rate_max, rtt ? rtt : 2 * ACK_INTERVAL),
                   .rate = fmin(RATE_INITIAL, rate_max),
                   .rate_max = rate_max,
                   .ceiling = INFINITY,
                   .sent_at = now,
                   .held_back_at = LONG_AGO,
                   .acked_at = now,
                   .hurried_until = NEVER};
}

void pacer_free(Pacer *pacer) {
    link_model_rest(&pacer->model);
}

/* The queueing that noise could explain. On a long path a little more does no harm. */
static Micros slack(const Pacer *pacer) {
    return 5 * link_model_noise(&pacer->model) / 2 + pacer->link.least_rtt / 16;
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
    if (now < pacer->paused_until) return 0;
    if (!pacer->link.samples) return pacer->rate; /* No ack has yet shown when to expect one. */
    /* Acks get lost too, so patience allows for twice as many in a row as we would send copies. */
    Micros patience = MAX(pacer->ack_wait, ACK_INTERVAL) * 2 * copies_measured(&pacer->link) +
                      pacer_ack_interval(pacer, now) + 2 * slack(pacer) + pacer->link.least_rtt / 2;
    double overdue = (double)wait_for_ack(pacer, unacked_since, now) / (double)patience;
    /* By this curve, all that a dead link is sent after that adds up to half as much again. */
    return overdue > 1 ? fmax(pacer->rate / pow(overdue, 3), RATE_MIN) : pacer->rate;
}

size_t pacer_on_sent(Pacer *pacer, size_t wire_bytes, Micros now) {
    size_t ahead_bytes = pacer->sent_at == now ? pacer->burst_bytes : 0;
    pacer->burst_bytes = ahead_bytes + wire_bytes;
    pacer->sent_at = now;
    return ahead_bytes;
}

void pacer_on_held_back(Pacer *pacer, Micros now) {
    /* Once is only a burst. */
    if (pacer->held_back_at < now && now - pacer->held_back_at < ACK_INTERVAL)
        pacer_hurry_acks(pacer, now);
    pacer->held_back_at = now;
}

/* Whether the link may be near its limit. A little loss says nothing of that. */
static bool is_in_doubt(const Pacer *pacer, Micros now) {
    const LinkEstimate *link = &pacer->link;
    return link->samples <= ACKS_TO_KNOW_A_LINK || pacer->is_full ||
           link->queueing > slack(pacer) || link->loss > LOSS_WORTH_A_PROBE ||
           (now < pacer->hurried_until && now - pacer->held_back_at < HURRY);
}

static void judge_hurry(Pacer *pacer, Micros now) {
    const LinkEstimate *link = &pacer->link;
    if (is_in_doubt(pacer, now) || pacer->pinned_rate > 0 || copies_measured(link) > 1)
        pacer_hurry_acks(pacer, now);
    /* Late news of a collapse is harmless only while too little is sent to make a long queue. */
    double bytes_between = fmax(link_sent_rate(link), 1) * to_seconds(ACK_INTERVAL);
    Micros intervals = (Micros)fmax(BYTES_BETWEEN_ACKS_MAX / bytes_between, 1);
    pacer->relaxed_interval = MIN(intervals * ACK_INTERVAL, ACK_INTERVAL_MAX);
}

/* An excess over the link's rate queues up for a whole round before an ack shows it. What is worth
 * risking grows with the delay that the player has anyway. */
static double boldness(const Pacer *pacer) {
    double rtt = to_seconds(pacer->link.least_rtt), packet_time = 200 / pacer->rate;
    return ((to_seconds(ACK_INTERVAL) + packet_time) / 4 + rtt / 8) /
           (rtt + to_seconds(ACK_INTERVAL) + packet_time);
}

/* A bucket of tokens hides a slow link for a while, so the rate never runs far ahead of use. */
static double tested_rate(const Pacer *pacer, const AckSample *sample, Micros now) {
    const Fate *newest = &sample->fates[sample->count - 1];
    double burst_bytes = newest->together_bytes + newest->own_bytes;
    bool is_held_back = now - pacer->held_back_at < pacer->link.rtt + ACK_INTERVAL;
    return fmax(GROWTH_MAX *
                    fmax(is_held_back ? link_delivered_rate(&pacer->link) : 0, RATE_INITIAL),
                burst_bytes / to_seconds(MAX(sample->rtt, slack(pacer))));
}

/* A pause costs no freshness only while the link is busy, so the queue must be likely. The last
 * burst is not counted, since the budget waits for that itself. */
static Micros pause_for_queue(const Pacer *pacer, const AckSample *sample, Micros now) {
    QueueKind kind;
    const Candidate *link = link_model_quantile(&pacer->model, 0.7, &kind);
    /* One ack cannot tell a collapse from a longer path, and the next ends a needless pause. */
    bool may_have_collapsed =
        pacer->link.queueing > 4 * slack(pacer) && pacer->model.best_kind == QUEUE_OURS;
    if (may_have_collapsed)
        link = &pacer->model.best;
    else if (kind == QUEUE_POLICED || link->waited == 0)
        return 0;
    double later_bytes = (double)sample->in_flight_bytes - (double)pacer->burst_bytes;
    Micros left = from_seconds(link->backlog + later_bytes * link->byte_time) -
                  (now - pacer->link.last.sent_at);
    return left > slack(pacer) / 2 ? MIN(left, PAUSE_MAX) : 0;
}

/* The model cannot see which reliable bytes are lost, so their loss sets a ceiling of its own. */
static void move_ceiling(Pacer *pacer, Micros now) {
    double unexplained = link_unexplained_loss(&pacer->link);
    pacer->ceiling *= 1 + fmin(to_seconds(now - pacer->acked_at), 1) / CEILING_RECOVERY_SECONDS;
    if (unexplained > 0)
        pacer->ceiling = fmin(pacer->ceiling, link_sent_rate(&pacer->link) * (1 - unexplained));
}

static void choose_rate(Pacer *pacer, const AckSample *sample, Micros now) {
    double rate = fmin(link_model_safe_rate(&pacer->model, boldness(pacer)),
                       fmax(pacer->rate, tested_rate(pacer, sample, now)));
    pacer->rate = fmin(fmax(fmin(rate, pacer->ceiling), RATE_MIN), pacer->rate_max);
    pacer->paused_until = now + pause_for_queue(pacer, sample, now);
    QueueKind kind;
    double byte_time = link_model_quantile(&pacer->model, 0.5, &kind)->byte_time;
    pacer->is_full = 1.5 * link_sent_rate(&pacer->link) * byte_time > 1;
}

void pacer_on_ack(Pacer *pacer, const AckSample *sample, Micros unacked_since, Micros now) {
    LinkEstimate *link = &pacer->link;
    pacer->ack_wait +=
        (MIN(wait_for_ack(pacer, unacked_since, now), SECONDS(1)) - pacer->ack_wait) / 8;
    for (size_t i = 0; i < sample->count; i++) link_estimate_on_fate(link, &sample->fates[i]);
    link_estimate_on_ack(link, sample->rtt, sample->arrival_ms);
    move_ceiling(pacer, now);
    pacer->acked_at = now;
    Observation seen = {.fates = sample->fates,
                        .count = sample->count,
                        .delay = link->delay,
                        .blind = sample->blind,
                        .sent_rate = link_sent_rate(link),
                        .has_resent = link_unexplained_loss(link) > 0};
    link->queueing = link_model_queueing(&pacer->model, &seen);
    judge_hurry(pacer, now);
    if (pacer->pinned_rate > 0) {
        pacer->rate = pacer->pinned_rate;
        return;
    }

    if (is_in_doubt(pacer, now)) pacer->doubted_at = now;
    bool is_calm = now - pacer->doubted_at > link->rtt + 4 * ACK_INTERVAL;
    if (is_calm)
        link_model_rest(&pacer->model);
    else
        link_model_wake(&pacer->model, link->samples > 1 ? pacer->rate : 2 * RATE_MIN);
    link_model_observe(&pacer->model, &seen);
    if (!is_calm) choose_rate(pacer, sample, now);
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
    bool is_unproven =
        link->outcomes < PACKETS_TO_SEEM_CLEAN && link->least_rtt > LAN_RTT_MAX && !pacer->is_full;
    return MAX(copies_measured(link), is_unproven ? COPIES_UNTIL_PROVEN : 1U);
}

double pacer_rate_with_repeats(const Pacer *pacer) {
    if (pacer->pinned_rate > 0) return pacer->pinned_rate;
    if (copies_measured(&pacer->link) == 1) return fmin(pacer->rate / 2, RATE_INITIAL);
    return fmax(1.25 * link_sent_rate(&pacer->link), 2 * RATE_INITIAL);
}

bool pacer_grows_for_repeats(const Pacer *pacer) {
    return pacer->link.loss > (pacer->is_full ? LOSS_WORTH_A_PROBE : 0);
}

void pacer_hurry_acks(Pacer *pacer, Micros now) {
    if (pacer->link.samples) pacer->hurried_until = now + HURRY;
}

Micros pacer_ack_interval(const Pacer *pacer, Micros now) {
    return now < pacer->hurried_until ? ACK_INTERVAL : pacer->relaxed_interval;
}

bool pacer_repeats_at_once(const Pacer *pacer, bool is_lone_change, Micros unacked_since,
                           Micros now) {
    bool has_room = pacer->held_back_at < now && pacer->rate > 2 * RATE_INITIAL;
    if (!has_room || pacer->pinned_copies) return false;
    if (is_lone_change) return true;
    Micros late =
        wait_for_ack(pacer, unacked_since, now) - pacer_ack_interval(pacer, now) - slack(pacer);
    return late > (pacer->link.loss > 0 ? 0 : ACK_INTERVAL) && late < QUICK_REPEATS_TIME;
}

Micros pacer_ack_timeout(const Pacer *pacer, Micros now) {
    return pacer->link.rtt + 2 * slack(pacer) + pacer_ack_interval(pacer, now);
}
