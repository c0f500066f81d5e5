/* A cluster on loopback: nats-server, two zones of the default game and a gateway. Zero is none. */
#pragma once

#include "bench/process/listener.h"
#include "support/clock.h"

enum {
    REALM_ZONES = 2
};

extern const char *const REALM_ZONE_NAMES[REALM_ZONES];

typedef struct Realm {
    Path store; /* JetStream's, and temporary. */
    Child nats, zones[REALM_ZONES], gateway;
    Address first_zone, gateway_address;
} Realm;

/* Call realm_stop after a failure too. */
bool realm_start(Realm *realm, const char *nats_program, bool with_gateway, Failure *failure);
bool realm_is_running(Realm *realm, Failure *failure);
void realm_stop(Realm *realm);

typedef struct RealmCpu {
    Micros zones, nats;
} RealmCpu;

RealmCpu realm_cpu(const Realm *realm);
