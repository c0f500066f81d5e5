#include "server/replication/link_estimate.h"

#include "support/numbers.h"

#include <stdlib.h>

#define AGING_PERIOD SECONDS(15)
#define RAISED_PERIOD SECONDS(20)
#define FRAME_TIME MILLIS(20) /* Every client is this blind. The pacer's margin covers it. */
#define STALL_MIN MILLIS(300)
#define JITTER_SAMPLE_MAX MILLIS(100)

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

static Floor floor_value(const AgingFloor *floor) {
    Floor lowest = floor->current.delay <= floor->previous.delay ? floor->current : floor->previous;
    return floor->raised_until != LONG_AGO && floor->raised.delay > lowest.delay ? floor->raised
                                                                                 : lowest;
}

static AgingFloor floor_from(Floor sample, Micros now) {
    return (AgingFloor){sample, sample, now, .raised_until = LONG_AGO};
}

static void floor_add(AgingFloor *floor, Floor sample, Micros now) {
    if (now >= floor->raised_until) floor->raised_until = LONG_AGO;
    if (now - floor->period_start >= AGING_PERIOD) {
        floor->previous = floor->current;
        floor->current = sample;
        floor->period_start = now;
    }
    if (sample.delay < floor->current.delay) floor->current = sample;
}

/* If the path has grown longer, the floor ends up here. If another sender fills the queue, its
 * delay comes and goes, and we must not take each rise for our own. */
static void floor_raise(AgingFloor *floor, Floor sample, Micros now) {
    *floor = (AgingFloor){sample, sample, now, sample, now + RAISED_PERIOD};
}

static const Arrival *arrival_back(const LinkEstimate *link, size_t age) {
    return &link->arrivals[(link->samples - 1 - age) % ARRIVALS_KEPT];
}

static size_t arrivals_kept(const LinkEstimate *link) {
    return MIN(link->samples_since_gap, ARRIVALS_KEPT);
}

void link_estimate_raise_floor(LinkEstimate *link, const AckSample *sample, Micros now) {
    link->rtt = sample->rtt;
    floor_raise(&link->lowest_rtt, (Floor){sample->rtt, sample->burst_bytes}, now);
    floor_raise(&link->lowest_one_way, (Floor){link->one_way, sample->burst_bytes}, now);
    for (size_t i = 0; i < ARRIVALS_KEPT; i++)
        link->arrivals[i].excess = link->arrivals[i].queueing = 0;
}

/* The client's clock comes in 16 bits; the reading nearest to the last delay is the right one. */
static Micros unwrap_one_way(const LinkEstimate *link, const AckSample *sample) {
    int64_t expected_ms = (sample->sent_at + link->one_way) / 1000;
    int16_t surprise_ms = (int16_t)(uint16_t)(sample->arrival_ms - (uint16_t)expected_ms);
    return MILLIS(expected_ms + surprise_ms) - sample->sent_at;
}

static void track_delay(LinkEstimate *link, const AckSample *sample, Micros now) {
    Micros step = unwrap_one_way(link, sample) - link->one_way;
    link->one_way += step;
    if (!link->samples) {
        link->lowest_rtt = floor_from((Floor){sample->rtt, sample->burst_bytes}, now);
        link->lowest_one_way = floor_from((Floor){link->one_way, sample->burst_bytes}, now);
        link->rtt = sample->rtt;
        link->rtt_variation = sample->rtt / 2;
        return;
    }
    /* A queue that grows takes the same step again and again. Jitter does not. */
    Micros surprise = MIN(llabs(step), llabs(step - link->last_step));
    link->last_step = step;
    link->jitter +=
        (MIN(surprise, JITTER_SAMPLE_MAX) - link->jitter) / (Micros)MIN(link->samples + 4, 32);
    if (sample->blind >= STALL_MIN) return; /* That was the client's delay, not the link's. */
    link->rtt_variation += (llabs(sample->rtt - link->rtt) - link->rtt_variation) / 4;
    link->rtt += (sample->rtt - link->rtt) / 8;
    floor_add(&link->lowest_rtt, (Floor){sample->rtt, sample->burst_bytes}, now);
    floor_add(&link->lowest_one_way, (Floor){link->one_way, sample->burst_bytes}, now);
}

void link_estimate_on_ack(LinkEstimate *link, const AckSample *sample, double rate, Micros now) {
    track_delay(link, sample, now);
    /* One-way delay ignores a full uplink; the round trip ignores a drifting clock. */
    Floor floor = floor_value(&link->lowest_one_way);
    Micros excess = MIN(link->one_way - floor.delay, sample->rtt - link_lowest_rtt(link)) -
                    MAX(sample->blind - FRAME_TIME, 0);
    double larger_by_bytes = (double)sample->burst_bytes - (double)floor.burst_bytes;

    Arrival before = link->samples ? *arrival_back(link, 0) : (Arrival){0};
    /* While the link was down, or the client was not reading, nothing shows what it can carry. */
    bool follows_gap = sample->after_outage || sample->blind >= STALL_MIN;
    link->samples_since_gap = follows_gap ? 1 : link->samples_since_gap + 1;
    link->arrivals[link->samples++ % ARRIVALS_KEPT] = (Arrival){
        .at = sample->sent_at + link->one_way,
        .excess = excess,
        .queueing = excess - from_seconds(MAX(larger_by_bytes, 0) / rate),
        .sent_bytes = before.sent_bytes + sample->sent_bytes,
        .delivered_bytes = before.delivered_bytes + sample->sent_bytes - sample->lost_bytes,
        .lost_share = (double)sample->lost_bytes / (double)sample->sent_bytes};
}

Micros link_lowest_rtt(const LinkEstimate *link) {
    return floor_value(&link->lowest_rtt).delay;
}

Micros link_excess(const LinkEstimate *link) {
    return arrival_back(link, 0)->excess;
}

double link_steady_loss(const LinkEstimate *link) {
    double sum = 0;
    for (size_t i = 0; i < ARRIVALS_KEPT; i++) sum += link->arrivals[i].lost_share;
    return sum / ARRIVALS_KEPT;
}

Micros link_queueing(const LinkEstimate *link, size_t samples) {
    if (link->samples < samples) return 0;
    Micros least = NEVER;
    for (size_t age = 0; age < samples; age++)
        least = MIN(least, arrival_back(link, age)->queueing);
    return MAX(least, 0);
}

Throughput link_busy_throughput(const LinkEstimate *link, Micros window, Micros queueing) {
    if (arrivals_kept(link) < 2) return (Throughput){0};
    const Arrival *newest = arrival_back(link, 0);
    size_t age = 1;
    while (age + 1 < arrivals_kept(link) && newest->at - arrival_back(link, age)->at < window &&
           arrival_back(link, age + 1)->queueing > queueing)
        age++;
    const Arrival *oldest = arrival_back(link, age);
    if (newest->at <= oldest->at) return (Throughput){0};
    double seconds = to_seconds(newest->at - oldest->at);
    return (Throughput){(double)(newest->sent_bytes - oldest->sent_bytes) / seconds,
                        (double)(newest->delivered_bytes - oldest->delivered_bytes) / seconds};
}

Throughput link_throughput(const LinkEstimate *link, Micros window) {
    return link_busy_throughput(link, window, LONG_AGO);
}
