#include "bench/link/catalog.h"

#include <string.h>

const NamedLink LINK_CATALOG[] = {
    {"lan", {.rate_kbit_per_s = 100000, .rtt_ms = 2}},
    {"mobile", {.rate_kbit_per_s = 256, .rtt_ms = 100, .jitter_ms = 15, .loss_percent = 5}},
    {"lossy", {.rate_kbit_per_s = 1000, .rtt_ms = 100, .jitter_ms = 15, .loss_percent = 20}},
    {"slow", {.rate_kbit_per_s = 64, .rtt_ms = 100}},
    {"trickle", {.rate_kbit_per_s = 16, .rtt_ms = 100}},
    {"awful", {.rate_kbit_per_s = 32, .rtt_ms = 300, .jitter_ms = 30, .loss_percent = 20}},
    {"policed", {.rate_kbit_per_s = 64, .rtt_ms = 100, .queue_bytes = 1500}},
    {"step",
     {.rate_kbit_per_s = 1000,
      .rtt_ms = 100,
      .changes = {{SECONDS(20), {.rate_kbit_per_s = 32}},
                  {SECONDS(40), {.rate_kbit_per_s = 1000}}}}},
    {"bursty",
     {.rate_kbit_per_s = 256,
      .rtt_ms = 100,
      .jitter_ms = 15,
      .loss_percent = 10,
      .burst_packets = 4,
      .reorder_percent = 2,
      .duplicate_percent = 1}},
    {"handover",
     {.rate_kbit_per_s = 256,
      .rtt_ms = 60,
      .jitter_ms = 15,
      .loss_percent = 1,
      .blackouts = {{.after = SECONDS(18), .lasts = SECONDS(2)}},
      .changes = {{SECONDS(20), {.rtt_ms = 250}}}}},
    {.name = NULL},
};

const NamedLink *link_catalog_find(const char *name) {
    for (const NamedLink *link = LINK_CATALOG; link->name; link++)
        if (!strcmp(link->name, name)) return link;
    return NULL;
}
