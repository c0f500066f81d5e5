/* The named links of the benchmark. */
#pragma once

#include "testkit/link/link.h"

typedef struct NamedLink {
    const char *name;
    LinkOptions options; /* Copy them, then set `seed` and `start`. */
} NamedLink;

#define LINK_NAMES "lan, mobile, lossy, slow, trickle, awful, policed, step, bursty, handover"

/* Ends with an entry that has no name. */
extern const NamedLink LINK_CATALOG[];

/* NULL for an unknown name. */
const NamedLink *link_catalog_find(const char *name);
