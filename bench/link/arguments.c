#include "bench/link/arguments.h"

#include <stdlib.h>

enum {
    UNSET = -1,
    SECONDS_MAX = 1000000
};

LinkFlags link_flags_for(LinkArguments *given) {
    given->rate = given->up_rate = given->rtt = given->jitter = UNSET;
    given->loss = given->burst = given->reorder = given->duplicate = UNSET;
    given->queue = given->bucket = given->mtu = UNSET;
    return (LinkFlags){{
        {"link", "NAME", "one of " LINK_NAMES, .text = &given->name},
        {"rate", "KBIT", "kbit/s each way, headers included (unlimited)", .number = &given->rate,
         .min = 0.1, .max = 1e8},
        {"up-rate", "KBIT", "another rate towards the server", .number = &given->up_rate,
         .min = 0.1, .max = 1e8},
        {"queue", "BYTES", "the queue in front of the rate (262144)", .integer = &given->queue,
         .min = 1, .max = 1 << 26},
        {"bucket", "BYTES", "shape by a token bucket, which lets this much burst",
         .integer = &given->bucket, .min = 1, .max = 1 << 26},
        {"rtt", "MS", "round-trip time", .number = &given->rtt, .max = 60000},
        {"jitter", "MS", "more or less delay, each way", .number = &given->jitter, .max = 60000},
        {"loss", "PERCENT", "packets lost, each way", .number = &given->loss, .max = 100},
        {"burst", "PACKETS", "lose in runs of this mean length", .number = &given->burst, .min = 1,
         .max = 10000},
        {"reorder", "PERCENT", "datagrams held back for 60 ms", .number = &given->reorder,
         .max = 100},
        {"duplicate", "PERCENT", "datagrams that arrive twice", .number = &given->duplicate,
         .max = 100},
        {"mtu", "BYTES", "drop larger datagrams, headers included", .integer = &given->mtu,
         .min = 68, .max = 65535},
        {"blackout", "AFTER,LASTS", "lose everything for a while, in seconds",
         .text = &given->blackout},
        {"bulk", NULL, "share the downlink with an endless download", .on = &given->bulk},
        {"seed", "N", "of the random choices (0)", .integer = &given->seed},
    }};
}

bool link_is_altered(const LinkArguments *given) {
    const double conditions[] = {given->rate,           given->up_rate,    given->rtt,
                                 given->jitter,         given->loss,       given->burst,
                                 given->reorder,        given->duplicate,  (double)given->queue,
                                 (double)given->bucket, (double)given->mtu};
    for (size_t i = 0; i < COUNT_OF(conditions); i++)
        if (conditions[i] != UNSET) return true;
    return given->blackout || given->bulk;
}

static LinkBlackout parse_blackout(const char *text) {
    char *end;
    double after = strtod(text, &end);
    double lasts = end != text && *end == ',' ? strtod(end + 1, &end) : 0;
    if (*end || !(after >= 0 && lasts > 0 && after + lasts <= SECONDS_MAX))
        usage_error("--blackout takes AFTER,LASTS in seconds, such as 10,3, not '%s'", text);
    return (LinkBlackout){from_seconds(after), from_seconds(lasts)};
}

LinkOptions link_options_from(const LinkArguments *given) {
    const NamedLink *named = given->name ? link_catalog_find(given->name) : &(NamedLink){0};
    if (!named) usage_error("unknown link '%s'; the links are " LINK_NAMES, given->name);
    LinkOptions link = named->options;
    link.seed = given->seed;
    link.bulk_transfer = given->bulk;
    if (given->rate != UNSET) link.rate_kbit_per_s = given->rate;
    if (given->up_rate != UNSET) link.up.rate_kbit_per_s = given->up_rate;
    if (given->queue != UNSET) link.queue_bytes = given->queue;
    if (given->bucket != UNSET) link.bucket_bytes = given->bucket;
    if (given->rtt != UNSET) link.rtt_ms = given->rtt;
    if (given->jitter != UNSET) link.jitter_ms = given->jitter;
    if (given->loss != UNSET) link.loss_percent = given->loss;
    if (given->burst != UNSET) link.burst_packets = given->burst;
    if (given->reorder != UNSET) link.reorder_percent = given->reorder;
    if (given->duplicate != UNSET) link.duplicate_percent = given->duplicate;
    if (given->mtu != UNSET) link.mtu_bytes = given->mtu;
    if (given->blackout) link.blackouts[0] = parse_blackout(given->blackout);
    if (given->bulk && link.rate_kbit_per_s == 0) usage_error("--bulk needs --rate or --link");
    return link;
}

void link_write_flags(Buffer *out, const LinkOptions *link) {
    const struct {
        const char *name;
        double value;
    } flags[] = {{"rate", link->rate_kbit_per_s},      {"rtt", link->rtt_ms},
                 {"jitter", link->jitter_ms},          {"loss", link->loss_percent},
                 {"burst", link->burst_packets},       {"queue", (double)link->queue_bytes},
                 {"up-rate", link->up.rate_kbit_per_s}};
    for (size_t i = 0; i < COUNT_OF(flags); i++)
        if (flags[i].value > 0) buffer_printf(out, " --%s %.15g", flags[i].name, flags[i].value);
    if (link->bulk_transfer) buffer_append_text(out, " --bulk");
}
