#include "native-client/program/window/play/traffic.h"

#include "support/numbers.h"

#include <string.h>

static double kbit_per_s(uint64_t before_bytes, uint64_t after_bytes, Micros elapsed) {
    /* The counters start again with a new client. */
    if (after_bytes < before_bytes) return 0;
    return (double)(after_bytes - before_bytes) * 8 / to_millis(elapsed);
}

void traffic_observe(Traffic *traffic, const FreshetStats *stats, Micros now) {
    if (!traffic->sampled_at) traffic->sampled_at = now;
    Micros elapsed = now - traffic->sampled_at;
    if (elapsed < MILLIS(TRAFFIC_SAMPLE_MS)) return;

    traffic->count = MIN(traffic->count + 1, TRAFFIC_SAMPLES_MAX);
    memmove(traffic->samples + 1, traffic->samples, (traffic->count - 1) * sizeof(TrafficSample));
    const FreshetStats *before = &traffic->stats;
    traffic->samples[0] = (TrafficSample){
        .down_kbit_per_s = kbit_per_s(before->received_bytes, stats->received_bytes, elapsed),
        .up_kbit_per_s = kbit_per_s(before->sent_bytes, stats->sent_bytes, elapsed),
        .rtt_ms = stats->rtt_ms,
    };
    traffic->stats = *stats;
    traffic->sampled_at = now;
}
