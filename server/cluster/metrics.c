/* docs/operations.md lists these too. */
#include "server/cluster/internal.h"

void cluster_write_metrics(const Zone *zone, Buffer *out) {
    const Cluster *cluster = (const Cluster *)zone;
    const ClusterTally *tally = &cluster->tally;
    metrics_heading(out, "freshet_zone_info", "gauge", "1, with the zone's name.");
    metrics_sample(out, "freshet_zone_info", "zone", cluster->own.zone, 1);
    metrics_gauge(out, "freshet_cluster_reachable", "1 while NATS takes announcements and saves.",
                  cluster_is_reachable(cluster));
    metrics_gauge(out, "freshet_cluster_instances", "Instances that are heard, this one too.",
                  (double)cluster->instances.count);
    metrics_counter(out, "freshet_transfers_out_total", "Players sent to another instance.",
                    tally->departures);
    metrics_counter(out, "freshet_transfers_in_total", "Players who came from another instance.",
                    tally->arrivals);
    tally_write(out, "freshet_transfers_failed_total", "Transfers after which the player stayed.",
                &tally->failed_transfers);
    metrics_histogram(out, "freshet_transfer_seconds",
                      "From the request for a seat here to the player's admission.",
                      &tally->arrival_seconds);
    metrics_counter(out, "freshet_redirects_total", "Logins sent on to another instance.",
                    tally->redirects);
    metrics_counter(out, "freshet_zone_messages_sent_total", "The game's messages to the zones.",
                    zone->messages_sent);
    metrics_counter(out, "freshet_zone_messages_received_total",
                    "Those that reached the game here.", zone->messages_received);
    metrics_counter(out, "freshet_cluster_dropped_total",
                    "Messages between instances that found a queue full or NATS away.",
                    cluster->bus.dropped);
}
