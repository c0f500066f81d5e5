#include "native-client/session/receipts.h"

#include "protocol/bounds.h"

#define SWELLING_IGNORED MILLIS(200)
#define EXTRA_INTERVAL_MAX (ACK_INTERVAL_MAX - ACK_INTERVAL)

bool receipts_is_newer(const Receipts *receipts, Sequence sequence) {
    return !receipts->any || sequence_distance(sequence, receipts->applied.newest) > 0;
}

void receipts_add(Receipts *receipts, Sequence sequence, Micros now, Micros blind) {
    /* The server wants to hear of a loss soon. */
    if (sequence_distance(sequence, receipts->applied.newest) != 1) receipts->allowed_interval = 0;
    if (receipts->any)
        applied_add(&receipts->applied, sequence);
    else
        *receipts = (Receipts){
            .any = true, .applied.newest = sequence, .first_at = now, .reported_at = LONG_AGO};
    receipts->newest_at = now;
    receipts->newest_blind = blind;
    receipts->unreported_packets++;
}

void receipts_allow_interval(Receipts *receipts, uint32_t interval_ms) {
    receipts->allowed_interval = MIN(MILLIS(interval_ms), ACK_INTERVAL_MAX);
}

void receipts_on_rtt(Receipts *receipts, Micros rtt) {
    if (!receipts->lowest_rtt || rtt < receipts->lowest_rtt) receipts->lowest_rtt = rtt;
    receipts->extra_interval =
        CLAMP((rtt - receipts->lowest_rtt - SWELLING_IGNORED) / 4, 0, EXTRA_INTERVAL_MAX);
}

Micros receipts_due_at(const Receipts *receipts, uint32_t events) {
    if (!receipts->any || (!receipts->unreported_packets && events == receipts->reported_events))
        return NEVER;
    if (receipts->unreported_packets >= ACK_EVERY_PACKETS) return LONG_AGO;
    return receipts->reported_at +
           MAX(ACK_INTERVAL + receipts->extra_interval, receipts->allowed_interval);
}

static uint16_t duration_ms(Micros duration) {
    return (uint16_t)CLAMP(duration / 1000, 0, UINT16_MAX);
}

Ack receipts_report(Receipts *receipts, uint32_t events, Micros now) {
    receipts->unreported_packets = 0;
    receipts->reported_events = events;
    receipts->reported_at = now;
    return (Ack){.applied = receipts->applied,
                 .held_ms = duration_ms(now - receipts->newest_at),
                 .arrival_ms = (uint16_t)((receipts->newest_at - receipts->first_at) / 1000),
                 .blind_ms = duration_ms(receipts->newest_blind),
                 .events = events};
}
