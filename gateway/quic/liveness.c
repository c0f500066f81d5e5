#include "gateway/quic/liveness.h"

#include "support/numbers.h"

/* While beats leave at this interval, answers come at it too, however long the round trip is. */
#define BEAT_INTERVAL MILLIS(500)
#define DOUBT_AFTER MILLIS(700)

/* Sixteen tries outlast a run of losses. They count from when we asked, so a gateway that was
 * itself held up drops nobody. */
#define DOUBT_BEAT_INTERVAL MILLIS(50)
#define DOUBT_MAX MILLIS(800)

Liveness liveness_start(Micros round_trip, Micros now) {
    return (Liveness){LONG_AGO, .acknowledged_at = now + round_trip, .doubted_at = NEVER};
}

void liveness_on_sent(Liveness *liveness, Micros now) {
    liveness->sent_at = now;
    if (now - liveness->acknowledged_at >= DOUBT_AFTER)
        liveness->doubted_at = MIN(liveness->doubted_at, now);
}

void liveness_on_acknowledged(Liveness *liveness, Micros now) {
    liveness->acknowledged_at = now;
    liveness->doubted_at = NEVER;
}

Micros liveness_beat_at(const Liveness *liveness) {
    Micros in_doubt_at =
        MAX(liveness->acknowledged_at + DOUBT_AFTER, liveness->sent_at + DOUBT_BEAT_INTERVAL);
    return MIN(liveness->sent_at + BEAT_INTERVAL, in_doubt_at);
}

bool liveness_is_lost(const Liveness *liveness, Micros now) {
    return now - liveness->doubted_at >= DOUBT_MAX;
}
