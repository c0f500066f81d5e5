#include "server/replication/link_estimate.h"

#include "support/numbers.h"

#include <math.h>
#include <stdlib.h>

#define NOISE MILLIS(8) /* Of any clock and scheduler. */
#define THROUGHPUT_WINDOW MILLIS(600)

enum {
    LOSS_MEMORY_PACKETS = 256,
    TELLING_DIFFERENCE_BYTES = 300
};

/* A mean over about `memory` values. The guess that it starts from counts for a few. */
static double mean_with(double mean, double value, uint64_t count, uint64_t memory) {
    return mean + (value - mean) / (double)MIN(count + memory / 8, memory);
}

void link_estimate_on_outcome(LinkEstimate *link, bool arrived) {
    link->outcomes++;
    link->loss = mean_with(link->loss, !arrived, link->outcomes, LOSS_MEMORY_PACKETS);
    link->repeated_loss = mean_with(link->repeated_loss, !arrived && link->last_was_lost,
                                    link->outcomes, LOSS_MEMORY_PACKETS);
    link->last_was_lost = !arrived;
}

double link_loss_after_a_loss(const LinkEstimate *link) {
    double one_packet = 1.0 / (double)MIN(link->outcomes + 1, LOSS_MEMORY_PACKETS);
    return fmax(link->loss, (link->repeated_loss + 2 * one_packet) / (link->loss + 3 * one_packet));
}

static const Arrival *arrival(const LinkEstimate *link, size_t age) {
    return &link->arrivals[(link->samples - 1 - age) % ARRIVALS_KEPT];
}

/* The client's clock comes in 16 bits; the reading nearest to the last delay is the right one. */
static Micros unwrap_arrival(const AckSample *sample, Micros last_delay) {
    int64_t expected_ms = (sample->sent_at + last_delay) / 1000;
    return MILLIS(expected_ms + (int16_t)(uint16_t)(sample->arrival_ms - (uint16_t)expected_ms));
}

static double larger_by_bytes(const Arrival *one, const Arrival *other) {
    return (double)one->burst_bytes - (double)other->burst_bytes;
}

/* Jitter is a change of delay that neither the packet's size nor a steady trend explains. A queue
 * that drops packets makes such changes too, so they count only where nothing was lost. */
static void track_jitter(LinkEstimate *link, double rate) {
    const Arrival *newest = arrival(link, 0), *last = arrival(link, 1);
    if (link->samples < 3 || newest->lost_bytes) return;
    Micros step = newest->delay - last->delay, trend = last->delay - arrival(link, 2)->delay;
    Micros for_size = from_seconds(larger_by_bytes(newest, last) / rate);
    Micros surprise = MIN(llabs(step), MIN(llabs(step - for_size), llabs(step - trend)));
    link->jitter = (Micros)mean_with((double)link->jitter, (double)MIN(surprise, link_slack(link)),
                                     link->samples, UINT64_C(2) * ARRIVALS_KEPT);
}

void link_estimate_on_ack(LinkEstimate *link, const AckSample *sample, double rate) {
    Micros at = unwrap_arrival(sample, arrival(link, 0)->delay);
    Arrival newest = {at, at - sample->sent_at, (uint32_t)sample->burst_bytes,
                      (uint32_t)sample->sent_bytes, (uint32_t)sample->lost_bytes};
    link->arrivals[link->samples++ % ARRIVALS_KEPT] = newest;
    if (link->samples == 1) {
        link->quickest = newest;
        link->rtt = sample->rtt;
    }
    link->queueing = newest.delay - sample->blind - link->quickest.delay -
                     from_seconds(fmax(larger_by_bytes(&newest, &link->quickest), 0) / rate);
    if (newest.delay < link->quickest.delay) {
        link->quickest.delay = newest.delay;
        link->quickest.burst_bytes = MIN(link->quickest.burst_bytes, newest.burst_bytes);
    }
    link->rtt =
        (Micros)mean_with((double)link->rtt, (double)sample->rtt, link->samples, ARRIVALS_KEPT / 2);
    link->least_rtt = MIN(link->least_rtt, sample->rtt);
    track_jitter(link, rate);
}

void link_estimate_accept_delay(LinkEstimate *link) {
    link->quickest.delay += link->queueing;
}

/* On a long path a little more queueing does no harm, and is harder to be sure of. The first few
 * acks say little about jitter, so they are doubted more. */
Micros link_slack(const LinkEstimate *link) {
    return NOISE + 3 * link->jitter + link->least_rtt / 16 +
           link->least_rtt / (Micros)(link->samples + 4);
}

double link_rate_by_size(const LinkEstimate *link) {
    double bytes = larger_by_bytes(arrival(link, 0), arrival(link, 1));
    if (fabs(bytes) < TELLING_DIFFERENCE_BYTES) return 0;
    Micros later = (arrival(link, 0)->delay - arrival(link, 1)->delay) * (bytes > 0 ? 1 : -1);
    /* A difference that is within the jitter says only that the link is not very slow. */
    return fabs(bytes) / to_seconds(MAX(later, MAX(link->least_rtt / 12, 8 * NOISE)));
}

static double per_second(double bytes, Micros time) {
    return bytes / to_seconds(MAX(time, NOISE));
}

Throughput link_throughput(const LinkEstimate *link, size_t acks) {
    double sent_bytes = 0, lost_bytes = 0, whole_bytes = 0;
    Micros time = 0, whole_time = 0;
    size_t count = MIN(acks, MIN(link->samples, ARRIVALS_KEPT));
    for (size_t age = 0; age + 1 < count && time < THROUGHPUT_WINDOW + 8 * link->jitter; age++) {
        const Arrival *later = arrival(link, age);
        Micros gap = later->at - arrival(link, age + 1)->at;
        sent_bytes += later->sent_bytes;
        lost_bytes += later->lost_bytes;
        time += gap;
        whole_bytes += later->lost_bytes ? 0 : later->sent_bytes;
        whole_time += later->lost_bytes ? 0 : gap;
    }
    /* A lost packet may or may not have used the link. Stretches without one leave no doubt. */
    double sent = per_second(sent_bytes, time),
           delivered = per_second(sent_bytes - lost_bytes, time);
    double passed = fmax(per_second(whole_bytes, whole_time), delivered / (1 - link->loss / 2));
    return (Throughput){sent, delivered, fmin(passed, sent)};
}
