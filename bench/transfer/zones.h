/* A cluster on loopback: nats-server, two zones of the default game and a gateway. Zero is none. */
#pragma once

#include "bench/process/listener.h"
#include "support/clock.h"

enum {
    ZONE_COUNT = 2
};

extern const char *const ZONE_NAMES[ZONE_COUNT];

typedef struct Zones {
    Path store; /* JetStream's, and temporary. */
    Child nats, servers[ZONE_COUNT], gateway;
    Address first_zone, gateway_address;
} Zones;

/* Call zones_stop after a failure too. */
bool zones_start(Zones *zones, const char *nats_program, bool with_gateway, Failure *failure);
bool zones_are_running(Zones *zones, Failure *failure);
void zones_stop(Zones *zones);

typedef struct ZonesCpu {
    Micros zones, nats;
} ZonesCpu;

ZonesCpu zones_cpu(const Zones *zones);
