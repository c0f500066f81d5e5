/* The named links of the benchmark. */
#pragma once

#include "bench/link/link.h"

typedef struct NamedLink {
    const char *name;
    LinkOptions options; /* Copy them, then set `seed` and `start`. */
} NamedLink;

/* Ends with an entry that has no name. */
extern const NamedLink LINK_CATALOG[];

/* NULL for an unknown name. */
const NamedLink *link_catalog_find(const char *name);

typedef struct LinkNames {
    char text[160];
} LinkNames;

/* "lan, mobile, ...", for help and error messages. */
LinkNames link_catalog_names(void);
