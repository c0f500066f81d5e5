/* The cluster on the tick thread, which reaches NATS only through the bus, the directory and the
 * store.
 *
 *     requests.c    messages that wait for a reply
 *     routing.c     where a login belongs
 *     departures.c  a transfer, at its source
 *     arrivals.c    a transfer, at its target
 *     drain.c       transferring everybody before a stop, as their worlds allow
 *     messages.c    the game's own messages
 *
 *     source                         target                       client
 *       | -- reserve(ticket) -------> | keeps a seat                |
 *       | <-------------------- room  |                             |
 *       | -- transfer(ticket) ------------------------------------> |
 *       | -- handover --------------> |                             |
 *       | saves, and ends the lease   | <----------- login(ticket)  |
 *       |                             | takes the lease, and reads  |
 *
 * A character is only ever in the store, under one lease. So a crash at any step leaves an ordinary
 * login to be made, and nothing to undo. */
#pragma once

#include "server/cluster/bus.h"
#include "server/cluster/cluster.h"
#include "server/cluster/directory.h"
#include "server/matches/matches.h"
#include "server/sessions/sessions.h"
#include "server/store/nats/records.h"
#include "support/program/metrics.h"

enum {
    TICKET_RANDOM_BYTES = 16
};

typedef struct Cluster Cluster;

typedef struct Ticket {
    char text[2 * TICKET_RANDOM_BYTES + 1];
} Ticket;

/* Runs exactly once, and never inside the call that asks. */
typedef void ReplyCallback(Cluster *cluster, void *context, InstanceId asked, Reply reply);

typedef struct Request {
    uint32_t number;
    InstanceId asked;
    Micros deadline;
    ReplyCallback *run;
    void *context;
} Request;

typedef struct ClusterTally {
    uint64_t departures, arrivals, redirects;
    CodeCounts failed_transfers;
    Histogram arrival_seconds;
} ClusterTally;

struct Cluster {
    Zone zone;          /* First, so that the host's zone is also its cluster. */
    Sessions *sessions; /* These two are set when the host starts the zone. */
    Simulation *sim;
    ClusterSettings settings;
    Nats *nats;
    Bus bus;
    Directory directory;
    Records bans; /* These two are the ban poller's. */
    uint64_t bans_revision;
    Periodic ban_poller;

    Instance own;
    Instances instances;
    Stamp updated_tick;

    ARRAY(Request) requests;
    uint32_t requests_made;
    ARRAY(struct Seat *) seats;
    size_t departure_count;
    Micros drain_deadline, drain_round_at;
    bool has_waited_to_stop;

    ClusterTally tally;
    Decoder decoder;
    Buffer encoded;
};

#define BUS_SEND(cluster, to, type, ...)                                                           \
    bus_send(&(cluster)->bus, to,                                                                  \
             BUS_MESSAGE(&(cluster)->encoded, type, (cluster)->own.id, __VA_ARGS__))

static inline Micros cluster_now(const Cluster *cluster) {
    return cluster->sessions->clocks->now;
}

/* cluster.c */
bool cluster_is_reachable(const Cluster *cluster);
bool cluster_has_room(const Cluster *cluster);

/* requests.c */

/* Returns the number to put in the message. With nobody asked, it is only a wait. */
FreshetValue requests_open(Cluster *cluster, InstanceId asked, Micros timeout, ReplyCallback *run,
                           void *context);

void requests_reply(Cluster *cluster, InstanceId to, uint32_t number, Reply reply);
void requests_on_reply(Cluster *cluster, InstanceId from, Items items);
void requests_expire(Cluster *cluster, Micros now);

/* routing.c */
/* With a ticket it transfers a player, and without one it redirects a login. */
void send_client_to(Connection *connection, const Instance *target, const Ticket *ticket);
LoginRouter routing_login_router(Cluster *cluster);
void routing_on_locate(Cluster *cluster, InstanceId from, Items items);

/* departures.c */
void departures_begin(Zone *zone, Player *player, const FreshetTransferOptions *options,
                      Bytes note);
void departures_on_gone(Zone *zone, Player *player);
bool departures_on_refused(Zone *zone, Player *player);

/* arrivals.c */
void arrivals_on_reserve(Cluster *cluster, InstanceId from, Items items);
void arrivals_on_handover(Cluster *cluster, Items items);
void arrivals_on_cancel(Cluster *cluster, Items items);

/* A good ticket fills in the login. Returns whether that must first wait for the handover. */
bool arrivals_redeem(Cluster *cluster, PendingLogin *login, FreshetValue ticket);
bool arrivals_take_seat(Cluster *cluster, const char *account);
void arrivals_expire(Cluster *cluster, Micros now);

/* drain.c */
bool drain_may_stop(Zone *zone);

/* metrics.c */
void cluster_write_metrics(const Zone *zone, Buffer *out);
