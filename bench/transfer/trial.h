/* One measurement, in a cluster of its own: nats-server, two zones of the default game and a
 * gateway. Saved guests go back and forth between the zones, natively or as browsers.
 *
 *     travel command      transfer message                  own character in the new zone
 *           |--------------------|------------- pause -------------|
 *           |------------------------ trip ------------------------|
 */
#pragma once

#include "bench/link/catalog.h"
#include "bench/measure/samples.h"

typedef struct TransferTrial {
    const char *nats_program;
    const NamedLink *link; /* NULL for none, and then nobody rests between trips. */
    bool as_browsers;
    size_t travellers;
    Micros duration; /* Trips that are under way at its end are waited for, and count. */
    uint64_t seed;

    Summary pause_ms, trip_ms;
    double transfers_per_s;
    double zones_cpu_ms, nats_cpu_ms; /* All that they used, for each transfer. */
} TransferTrial;

/* Fills in the figures. It gives up if any trip does not arrive. */
void transfer_measure(TransferTrial *trial);
