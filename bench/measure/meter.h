/* Bandwidth: the link counts the bytes, and the client says what they were for. */
#pragma once

#include "bench/measure/measures.h"
#include "native-client/session/session.h"
#include "testkit/link/link.h"

typedef struct MeterReading {
    Micros at;
    LinkCounters link[LINK_DIRECTIONS];
    Traffic traffic;
} MeterReading;

void meter_bandwidth(const MeterReading *first, const MeterReading *last, Bandwidth *down,
                     Bandwidth *up);
double meter_move_record_bytes(const MeterReading *first, const MeterReading *last);
