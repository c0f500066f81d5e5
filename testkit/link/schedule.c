/* What a link's options mean at a given moment. */
#include "testkit/link/link.h"

enum {
    DEFAULT_QUEUE_BYTES = 256 * 1024
};

static double overridden(double old, double override) {
    return override == 0 ? old : MAX(override, 0);
}

static void apply(LinkConditions *conditions, const LinkConditions *override) {
    conditions->rate_kbit_per_s =
        overridden(conditions->rate_kbit_per_s, override->rate_kbit_per_s);
    conditions->rtt_ms = overridden(conditions->rtt_ms, override->rtt_ms);
    conditions->jitter_ms = overridden(conditions->jitter_ms, override->jitter_ms);
    conditions->loss_percent = overridden(conditions->loss_percent, override->loss_percent);
    if (override->queue_bytes) conditions->queue_bytes = override->queue_bytes;
}

static bool blacked_out(const LinkOptions *options, Micros elapsed) {
    for (size_t i = 0; i < LINK_BLACKOUTS_MAX; i++) {
        LinkBlackout blackout = options->blackouts[i];
        if (elapsed >= blackout.after && elapsed < blackout.after + blackout.lasts) return true;
    }
    return false;
}

LinkConditions schedule_conditions(const LinkOptions *options, LinkDirection direction,
                                   Micros now) {
    LinkConditions conditions = {
        .rate_kbit_per_s = options->rate_kbit_per_s,
        .queue_bytes = options->queue_bytes,
        .rtt_ms = options->rtt_ms,
        .jitter_ms = options->jitter_ms,
        .loss_percent = options->loss_percent,
    };
    Micros elapsed = now - options->start;
    for (size_t i = 0; i < LINK_CHANGES_MAX; i++)
        if (elapsed >= options->changes[i].after) apply(&conditions, &options->changes[i].to);
    apply(&conditions, direction == LINK_UP ? &options->up : &options->down);

    if (conditions.queue_bytes <= 0) conditions.queue_bytes = DEFAULT_QUEUE_BYTES;
    if (blacked_out(options, elapsed)) conditions.loss_percent = 100;
    return conditions;
}

static Micros sooner_if_ahead(Micros soonest, Micros moment, Micros now) {
    return moment > now ? MIN(soonest, moment) : soonest;
}

Micros schedule_next_change(const LinkOptions *options, Micros now) {
    Micros next = NEVER;
    for (size_t i = 0; i < LINK_CHANGES_MAX; i++)
        next = sooner_if_ahead(next, options->start + options->changes[i].after, now);
    for (size_t i = 0; i < LINK_BLACKOUTS_MAX; i++) {
        Micros begins = options->start + options->blackouts[i].after;
        next = sooner_if_ahead(next, begins, now);
        next = sooner_if_ahead(next, begins + options->blackouts[i].lasts, now);
    }
    return next;
}
