/* The flags that describe a link, for every command that simulates one. */
#pragma once

#include "bench/link/catalog.h"
#include "support/program/flags.h"

typedef struct LinkArguments {
    const char *name, *blackout;
    double rate, up_rate, rtt, jitter, loss, burst, reorder, duplicate;
    int64_t queue, bucket, mtu, seed;
    bool bulk;
} LinkArguments;

typedef struct LinkFlags {
    Flag table[16];
} LinkFlags;

/* Also marks every condition as not given. */
LinkFlags link_flags_for(LinkArguments *given);

/* Whether any condition was given, besides the name and the seed. */
bool link_is_altered(const LinkArguments *given);

/* The named link, or a perfect one without a name, with the given conditions over it. A mistake is
 * a usage error. */
LinkOptions link_options_from(const LinkArguments *given);

/* Appends the flags for a link that is steady and keeps its packets in order, each after a space.
 */
void link_write_flags(Buffer *out, const LinkOptions *link);
