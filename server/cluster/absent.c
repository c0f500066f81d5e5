/* Takes the cluster's place in a server that is built without NATS. Such a server refuses --nats,
 * so every cluster is NULL, and the calls that need one are never reached. */
#include "server/cluster/internal.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
/* NOLINTBEGIN(misc-unused-parameters) */

bool cluster_open(Cluster **opened, const ClusterSettings *settings, const FreshetGame *game,
                  const char *data_path, Zone **zone, Failure *failure) {
    return true;
}

bool cluster_close(Cluster *cluster) {
    return true;
}

bool cluster_may_stop(Cluster *cluster, bool is_wanted) {
    return is_wanted;
}

void cluster_write_metrics(const Cluster *cluster, Buffer *out) {
}

int cluster_import(const ClusterSettings *settings, const FreshetGame *game) {
    abort();
}

void departures_begin(Cluster *cluster, Player *player, const FreshetTransferOptions *options,
                      Bytes note) {
    abort();
}

bool bus_send(Bus *bus, InstanceId to, Bytes message) {
    abort();
}

/* NOLINTEND(misc-unused-parameters) */
