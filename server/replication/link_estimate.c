#include "server/replication/link_estimate.h"

#include "protocol/bounds.h"
#include "support/numbers.h"

#include <math.h>

enum {
    LOSS_MEMORY_PACKETS = 256,
    RTT_MEMORY_ACKS = 8
};

static const double THROUGHPUT_MEMORY_SECONDS = 0.4;

/* A mean over about `memory` values. The guess that it starts from counts for a few. */
static double mean_with(double mean, double value, uint64_t count, uint64_t memory) {
    return mean + (value - mean) / (double)MIN(count + memory / 8, memory);
}

void link_estimate_on_fate(LinkEstimate *link, const Fate *fate) {
    bool follows_loss = link->outcomes++ && !link->last.arrived;
    link->loss = mean_with(link->loss, !fate->arrived, link->outcomes, LOSS_MEMORY_PACKETS);
    link->repeated_loss = mean_with(link->repeated_loss, !fate->arrived && follows_loss,
                                    link->outcomes, LOSS_MEMORY_PACKETS);

    double gap = fmin(to_seconds(fate->sent_at - link->last.sent_at), THROUGHPUT_MEMORY_SECONDS);
    double kept = 1 / (1 + gap / THROUGHPUT_MEMORY_SECONDS);
    double bytes = (double)fate->earlier_bytes + fate->together_bytes + fate->own_bytes;
    link->sent_bytes = kept * link->sent_bytes + bytes;
    link->delivered_bytes = kept * link->delivered_bytes + (fate->arrived ? bytes : 0);
    link->resent_bytes *= kept;
    link->sending_seconds = kept * link->sending_seconds + gap;
    link->last = *fate;
}

void link_estimate_on_ack(LinkEstimate *link, Micros rtt, uint16_t arrival_ms) {
    if (!link->samples++) {
        link->rtt = rtt;
        link->clock_offset_ms = (uint16_t)(arrival_ms - link->last.sent_at / 1000);
    }
    /* The client's clock comes in 16 bits; the reading nearest to the last delay is the right one.
     */
    int64_t expected_ms = (link->last.sent_at + link->delay) / 1000;
    int16_t later_ms = (int16_t)(uint16_t)(arrival_ms - link->clock_offset_ms - expected_ms);
    link->delay = MILLIS(expected_ms + later_ms) - link->last.sent_at;
    link->rtt = (Micros)mean_with((double)link->rtt, (double)rtt, link->samples, RTT_MEMORY_ACKS);
    link->least_rtt = MIN(link->least_rtt, rtt);
}

double link_loss_after_a_loss(const LinkEstimate *link) {
    double one_packet = 1.0 / (double)MIN(link->outcomes + 1, LOSS_MEMORY_PACKETS);
    return fmax(link->loss, (link->repeated_loss + 2 * one_packet) / (link->loss + 3 * one_packet));
}

double link_unexplained_loss(const LinkEstimate *link) {
    double explained_bytes =
        DATAGRAM_BYTES_MAX + 2 * fmin(link->loss + 0.05, 0.25) * link->sent_bytes;
    return CLAMP((link->resent_bytes - explained_bytes) / (link->sent_bytes + 1), 0, 0.5);
}

double link_sent_rate(const LinkEstimate *link) {
    return link->sent_bytes / fmax(link->sending_seconds, THROUGHPUT_MEMORY_SECONDS);
}

double link_delivered_rate(const LinkEstimate *link) {
    return link->delivered_bytes / fmax(link->sending_seconds, THROUGHPUT_MEMORY_SECONDS);
}
