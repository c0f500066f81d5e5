/* What a process tells the others about itself. It travels as JSON, for operators to read. */
#pragma once

#include "protocol/security/certificate.h"
#include "server/store/instance_id.h"
#include "support/address.h"
#include "support/buffer.h"
#include "support/clock.h"
#include "support/memory.h"

enum {
    ZONE_NAME_BYTES_MAX = 64,
    INSTANCES_MAX = 4096
};

typedef struct Instance {
    InstanceId id;
    char zone[ZONE_NAME_BYTES_MAX + 1], name[ZONE_NAME_BYTES_MAX + 1];
    char address[sizeof(HostPort) + sizeof ":65535"];
    Fingerprint fingerprint;
    uint32_t players, players_max; /* With the seats that are kept for arrivals. */
    Micros lease;
    bool draining, stopped;

    /* What the listener has seen since the announcement. */
    Micros silence;
    bool unresponsive;
} Instance;

typedef ARRAY(Instance) Instances;

/* For zones too. */
bool instance_name_is_valid(const char *name);

void instance_encode(const Instance *instance, Buffer *out);
bool instance_decode(Bytes json, Instance *instance);

Instance *instances_find(const Instances *instances, InstanceId id);

typedef struct InstanceFilter {
    const char *zone, *instance; /* NULL matches any. */
    InstanceId except;
} InstanceFilter;

/* The emptiest that matches and has room, preferring one that answers. If there is none,
 * `*all_full` says whether some that are not stopping match. */
Instance *instances_choose(const Instances *instances, InstanceFilter filter, bool *all_full);
