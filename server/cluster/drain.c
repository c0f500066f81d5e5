/* Players go only to other instances of the same zone. Sending them to any zone would scatter every
 * character whenever the whole cluster stops. */
#include "server/cluster/internal.h"

#include "support/log.h"
#include "support/program/signals.h"

#define HANDOVER_TIME SECONDS(60) /* From when the last held world has ended. */
#define ROUND_INTERVAL MILLIS(50)

enum {
    /* In each round. Every one costs the target a TLS handshake on its tick thread. */
    DEPARTURES_MAX = 32
};

static bool can_move(const Player *player) {
    return player->session->connection && player->state == PLAYER_PLAYING &&
           !player->view.world->is_held;
}

static size_t connected_count(const Simulation *sim) {
    size_t count = 0;
    for (size_t i = 0; i < sim->players.count; i++)
        count += sim->players.items[i]->session->connection != NULL;
    return count;
}

static void start_round(Cluster *cluster) {
    const Simulation *sim = cluster->sim;
    /* From a new place each time, so that some who are refused cannot hold up the rest. */
    size_t first = (size_t)(cluster_now(cluster) / ROUND_INTERVAL) * DEPARTURES_MAX;
    for (size_t i = 0; i < sim->players.count && cluster->departure_count < DEPARTURES_MAX; i++) {
        Player *player = sim->players.items[(first + i) % sim->players.count];
        if (can_move(player) && !player->session->departure)
            departures_begin(&cluster->zone, player, &(FreshetTransferOptions){0}, (Bytes){0});
    }
}

static bool has_somewhere_to_go(const Cluster *cluster) {
    InstanceFilter filter = {.zone = cluster->own.zone, .except = cluster->own.id};
    return cluster_is_reachable(cluster) &&
           instances_choose(&cluster->instances, filter, &(bool){false});
}

/* A game puts its keys in on_leave and on_stop, and without NATS those puts would be refused. */
static bool waits_for_store(Cluster *cluster) {
    const Store *store = cluster->sim->saves.store;
    bool waits = store_has_read_keys(store) && signals_stop_count() < 2 &&
                 (!cluster_is_reachable(cluster) || store_refuses_late_puts(store));
    if (waits && !cluster->has_waited_to_stop)
        log_warn("cannot stop without losing changes; playing on until NATS takes writes, or until "
                 "a second SIGINT or SIGTERM gives them up");
    cluster->has_waited_to_stop |= waits;
    return waits;
}

/* Returns whether there is no more to wait for. */
static bool advance(Cluster *cluster) {
    Micros now = cluster_now(cluster);
    bool holds_worlds = cluster->sim->worlds.held_count;
    if (!cluster->own.draining || holds_worlds) cluster->drain_deadline = now + HANDOVER_TIME;
    if (!cluster->own.draining) cluster->drain_round_at = now;
    cluster->own.draining = true;
    if (now < cluster->drain_round_at) return false;
    cluster->drain_round_at = now + ROUND_INTERVAL;
    size_t left = connected_count(cluster->sim);
    bool can_go_on = (left || cluster->seats.count) && has_somewhere_to_go(cluster);
    if (now < cluster->drain_deadline && (can_go_on || holds_worlds || cluster->departure_count)) {
        if (can_go_on) start_round(cluster);
        return false;
    }
    if (waits_for_store(cluster)) return false;
    if (left) log_warn("no other instance of this zone took the last %zu players", left);
    return true;
}

bool drain_may_stop(Zone *zone) {
    Cluster *cluster = (Cluster *)zone;
    if (!zone->is_fenced) return cluster->sim->draining && advance(cluster);
    /* A fenced zone's memory is ahead of what was saved, and only a restart drops it. */
    log_error("stopping: this zone was silent past its lease, and others have its characters");
    return true;
}
