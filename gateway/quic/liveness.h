/* Finds out within 1.5 s that a path no longer carries datagrams both ways. It goes by QUIC's
 * acknowledgements, which a browser sends even while its page is busy or frozen. */
#pragma once

#include "support/clock.h"

#include <stdbool.h>

typedef struct Liveness {
    Micros sent_at, acknowledged_at; /* Of any datagram. */
    Micros doubted_at;               /* Of the first beat that asked after a silence. */
} Liveness;

Liveness liveness_start(Micros round_trip, Micros now);
void liveness_on_sent(Liveness *liveness, Micros now);
void liveness_on_acknowledged(Liveness *liveness, Micros now);

/* When a datagram should go only to be acknowledged, if no other has gone by then. */
Micros liveness_beat_at(const Liveness *liveness);

bool liveness_is_lost(const Liveness *liveness, Micros now);
