/* One measurement: a party of travellers in a cluster of its own. */
#pragma once

#include "bench/link/catalog.h"
#include "bench/measure/samples.h"
#include "support/failure.h"

typedef struct TransferTrialOptions {
    const char *nats_program;
    const NamedLink *link; /* NULL for none, and then nobody rests between trips. */
    bool as_browsers;
    size_t travellers;
    Micros duration; /* Trips that are under way at its end are waited for, and count. */
    uint64_t seed;
} TransferTrialOptions;

typedef struct TransferTrial {
    TransferTrialOptions options;
    Summary pause_ms, trip_ms;
    double transfers_per_s;
    double zones_cpu_ms, nats_cpu_ms; /* All that they used, for each transfer. */
} TransferTrial;

/* Set the options first. Any trip that does not arrive is a failure. */
bool transfer_measure(TransferTrial *trial, Failure *failure);
