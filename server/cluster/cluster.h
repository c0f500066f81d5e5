/* A host as one instance of a zone. Every call here takes NULL for a single server. */
#pragma once

#include "server/cluster/settings.h"
#include "server/sessions/sessions.h"

typedef struct Cluster Cluster;

/* With --nats, connects and sets `*zone`, for the host. Close it after the host. */
bool cluster_open(Cluster **opened, const ClusterSettings *settings, const FreshetGame *game,
                  const char *data_path, Zone **zone, Failure *failure);

/* False if the zone ended because it had lost its leases. */
bool cluster_close(Cluster *cluster);

/* Once a stop is wanted, it first hands the players to other instances. */
bool cluster_may_stop(Cluster *cluster, bool is_wanted);

void cluster_write_metrics(const Cluster *cluster, Buffer *out);

static inline Cluster *cluster_of(const Simulation *sim) {
    return sim ? sim->cluster : NULL;
}
