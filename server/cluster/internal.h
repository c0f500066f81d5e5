/* The cluster on the tick thread, which reaches NATS only through the bus, the directory and the
 * store.
 *
 *     requests.c    messages that wait for a reply
 *     routing.c     where a login belongs
 *     departures.c  a transfer, at its source
 *     arrivals.c    a transfer, at its target
 *     drain.c       transferring everybody before a stop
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

#include "server/accounts/admission.h"
#include "server/cluster/ban_feed.h"
#include "server/cluster/bus_message.h"
#include "server/cluster/cluster.h"
#include "server/cluster/directory.h"
#include "server/cluster/periodic.h"
#include "server/sessions/login.h"
#include "support/program/metrics.h"

enum {
    TICKET_RANDOM_BYTES = 16,
    GAME_VALUE_BYTES_MAX = 16 << 10, /* A message's value, or a transfer's note. */
    TOPIC_BYTES_MAX = 64
};

typedef struct Ticket {
    char text[2 * TICKET_RANDOM_BYTES + 1];
} Ticket;

/* Runs exactly once, and never inside the call that asks. */
typedef void ReplyCallback(Cluster *cluster, void *context, InstanceId asked, Reply reply);

typedef struct Request {
    uint32_t number;
    InstanceId asked;
    Micros deadline;
    Reply fallback;
    ReplyCallback *run;
    void *context;
} Request;

typedef struct ClusterTally {
    uint64_t departures, arrivals, redirects, messages_sent, messages_received;
    CodeCounts failed_transfers;
    Histogram arrival_seconds;
} ClusterTally;

struct Cluster {
    Zone zone;          /* First, so that the host's zone is also its cluster. */
    Sessions *sessions; /* These two are set when the host starts the zone. */
    Simulation *sim;
    ClusterSettings settings;
    Nats *nats;
    Periodic *redialer;
    Bus *bus;
    Queue unread;
    BanFeed *ban_feed;
    Directory *directory;

    Instance own;
    Instances instances;
    ARRAY(FreshetInstance) listing; /* The same, for the game. */
    Stamp updated_tick;

    ARRAY(Request) requests;
    uint32_t requests_made;
    ARRAY(struct Seat *) seats;
    Index seats_by_account;
    size_t departure_count;
    Micros drain_deadline, drain_round_at;
    bool has_waited_to_stop;

    ClusterTally tally;
    Decoder decoder;
    Buffer encoded;
};

#define BUS_SEND(cluster, to, type, ...)                                                           \
    bus_send((cluster)->bus, to,                                                                   \
             BUS_MESSAGE(&(cluster)->encoded, type, (cluster)->own.id, __VA_ARGS__))

static inline Micros cluster_now(const Cluster *cluster) {
    return cluster->sessions->clocks->now;
}

/* cluster.c */
bool cluster_is_reachable(const Cluster *cluster);
bool cluster_has_room(const Cluster *cluster);

/* requests.c */

/* Returns the number to put in the message. */
FreshetValue requests_open(Cluster *cluster, InstanceId asked, Micros timeout, ReplyCallback *run,
                           void *context);

/* For an answer that is known without asking. */
void requests_reply_locally(Cluster *cluster, Reply reply, ReplyCallback *run, void *context);
void requests_reply(Cluster *cluster, InstanceId to, uint32_t number, Reply reply);
void requests_on_reply(Cluster *cluster, InstanceId from, Items items);
void requests_expire(Cluster *cluster, Micros now);

/* routing.c */
LoginRouter routing_login_router(Cluster *cluster);
void routing_on_locate(Cluster *cluster, InstanceId from, Items items);

/* departures.c */
void departures_begin(Cluster *cluster, Player *player, const FreshetTransferOptions *options,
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

/* drain.c. Returns whether there is no more to wait for. */
bool drain_advance(Cluster *cluster);

/* messages.c. These two work without a cluster too. */
bool messages_publish(Simulation *sim, const FreshetMessage *message, Bytes value);
void messages_on_publish(Simulation *sim, Items items);
