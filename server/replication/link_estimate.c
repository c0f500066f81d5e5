#include "server/replication/link_estimate.h"

#include "support/numbers.h"

#include <stdlib.h>

#define AGING_PERIOD SECONDS(15)
#define FRAME_TIME MILLIS(20) /* Every client is this blind. The pacer's margin covers it. */
#define JITTER_SAMPLE_MAX MILLIS(60)

enum {
    LOSS_MEMORY_PACKETS = 128
};

void link_estimate_on_outcome(LinkEstimate *link, bool arrived) {
    link->outcomes++;
    double gain = 1.0 / (double)CLAMP(link->outcomes, LOSS_MEMORY_PACKETS / 8, LOSS_MEMORY_PACKETS);
    link->loss += gain * (!arrived - link->loss);
    link->repeated_loss += gain * ((!arrived && link->last_was_lost) - link->repeated_loss);
    link->last_was_lost = !arrived;
}

static AgingMinimum minimum_from(Micros value, Micros now) {
    return (AgingMinimum){value, value, now};
}

static Micros minimum_value(const AgingMinimum *minimum) {
    return MIN(minimum->current, minimum->previous);
}

static void minimum_add(AgingMinimum *minimum, Micros value, Micros now) {
    if (now - minimum->period_start >= AGING_PERIOD)
        *minimum = (AgingMinimum){value, minimum->current, now};
    minimum->current = MIN(minimum->current, value);
}

static const Arrival *arrival_back(const LinkEstimate *link, size_t age) {
    return &link->arrivals[(link->samples - 1 - age) % ARRIVALS_KEPT];
}

static size_t arrivals_kept(const LinkEstimate *link) {
    return MIN(link->samples, ARRIVALS_KEPT);
}

void link_estimate_rebase(LinkEstimate *link, const AckSample *sample, Micros now) {
    link->rtt = sample->rtt;
    link->lowest_rtt = minimum_from(sample->rtt, now);
    link->lowest_one_way = minimum_from(link->one_way, now);
    for (size_t i = 0; i < ARRIVALS_KEPT; i++) link->arrivals[i].queueing = 0;
}

/* The client's clock comes in 16 bits; the reading nearest to the last delay is the right one. */
static Micros unwrap_one_way(const LinkEstimate *link, const AckSample *sample) {
    int64_t expected_ms = (sample->sent_at + link->one_way) / 1000;
    int16_t surprise_ms = (int16_t)(uint16_t)(sample->arrival_ms - (uint16_t)expected_ms);
    return MILLIS(expected_ms + surprise_ms) - sample->sent_at;
}

void link_estimate_on_ack(LinkEstimate *link, const AckSample *sample, Micros sending_time,
                          Micros now) {
    Micros step = unwrap_one_way(link, sample) - link->one_way;
    link->one_way += step;
    if (!link->samples) {
        link_estimate_rebase(link, sample, now);
        link->rtt_variation = sample->rtt / 2;
    } else {
        link->jitter += (MIN(llabs(step), JITTER_SAMPLE_MAX) - link->jitter) / 32;
        link->rtt_variation += (llabs(sample->rtt - link->rtt) - link->rtt_variation) / 4;
        link->rtt += (sample->rtt - link->rtt) / 8;
    }
    minimum_add(&link->lowest_rtt, sample->rtt, now);
    minimum_add(&link->lowest_one_way, link->one_way, now);

    /* One-way delay ignores a full uplink; the round trip ignores a drifting clock. */
    Micros excess = MIN(link->one_way - minimum_value(&link->lowest_one_way),
                        sample->rtt - minimum_value(&link->lowest_rtt));
    Arrival before = link->samples ? *arrival_back(link, 0) : (Arrival){0};
    link->arrivals[link->samples++ % ARRIVALS_KEPT] = (Arrival){
        .at = sample->sent_at + link->one_way,
        .queueing = excess - sending_time - MAX(sample->blind - FRAME_TIME, 0),
        .sent_bytes = before.sent_bytes + sample->sent_bytes,
        .delivered_bytes = before.delivered_bytes + sample->sent_bytes - sample->lost_bytes};
}

Micros link_lowest_rtt(const LinkEstimate *link) {
    return minimum_value(&link->lowest_rtt);
}

Micros link_queueing(const LinkEstimate *link, size_t samples) {
    if (link->samples < samples) return 0;
    Micros least = NEVER;
    for (size_t age = 0; age < samples; age++)
        least = MIN(least, arrival_back(link, age)->queueing);
    return MAX(least, 0);
}

Throughput link_throughput(const LinkEstimate *link, Micros window) {
    if (link->samples < 2) return (Throughput){0};
    const Arrival *newest = arrival_back(link, 0);
    size_t age = 1;
    while (age + 1 < arrivals_kept(link) && newest->at - arrival_back(link, age)->at < window)
        age++;
    const Arrival *oldest = arrival_back(link, age);
    if (newest->at <= oldest->at) return (Throughput){0};
    double seconds = to_seconds(newest->at - oldest->at);
    return (Throughput){(double)(newest->sent_bytes - oldest->sent_bytes) / seconds,
                        (double)(newest->delivered_bytes - oldest->delivered_bytes) / seconds};
}
