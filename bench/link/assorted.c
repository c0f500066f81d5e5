#include "bench/link/assorted.h"

#include "support/random.h"

#include <math.h>

/* Each order of magnitude is as likely as any other. */
static double draw_scale(Random *random, double low, double high) {
    return round(exp(random_between(random, log(low), log(high))));
}

LinkOptions link_from_seed(uint64_t seed) {
    Random random = {seed};
    LinkOptions link = {0};
    link.rate_kbit_per_s = draw_scale(&random, 8, 10000);
    link.rtt_ms = draw_scale(&random, 10, 2000);
    if (random_chance(&random, 0.6))
        link.jitter_ms = round(link.rtt_ms * random_between(&random, 0, 0.4));
    if (random_chance(&random, 0.6)) link.loss_percent = draw_scale(&random, 1, 30);
    if (link.loss_percent > 0 && random_chance(&random, 0.4))
        link.burst_packets = draw_scale(&random, 2, 4);
    if (random_chance(&random, 0.4)) link.queue_bytes = (int64_t)draw_scale(&random, 500, 64000);
    if (random_chance(&random, 0.25))
        link.up.rate_kbit_per_s = draw_scale(&random, 4, link.rate_kbit_per_s);
    link.bulk_transfer = random_chance(&random, 0.15);
    /* A download fills any queue. Behind much more than a second of it, no sender can connect. */
    if (link.bulk_transfer)
        link.queue_bytes = (int64_t)draw_scale(&random, 3000, 3000 + link.rate_kbit_per_s * 125);
    return link;
}
