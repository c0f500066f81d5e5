/* One connection's sync stream: the newest state of its view, at the rate that its link can carry.
 * It holds no socket and reads no clock.
 *
 *     replicator.c  the account of the link: what was sent, what arrived, and what may go next
 *     sync_turn.c   the packets of one turn
 *     rewind.c      what the client drew at a past moment
 */
#pragma once

#include "protocol/sync/packet.h"
#include "server/replication/budget.h"
#include "server/replication/delivery.h"
#include "server/replication/expiring.h"
#include "server/replication/flight.h"
#include "server/replication/pacer.h"
#include "server/replication/packer.h"
#include "server/replication/survey.h"

enum {
    RECORD_BYTES_ASSUMED = 8
};

/* What all of a server's replicators share. */
typedef struct Replication {
    const Schema *schema;
    const Universe *universe;
    ExpiringTotals expiring;
    uint32_t players;
    double rate_max; /* Bytes a second for one client, whatever its acks claim. */
} Replication;

/* Scratch, which the replicators of one thread share. Only `viewing` needs more than zeroing. */
typedef struct Workspace {
    Viewing viewing;
    Turns spare_queue;
    Buffer packet;
    Packer packer;
    uint64_t expiring_bits[OPS_MAX]; /* Sent so far, by event. */
} Workspace;

void workspace_free(Workspace *workspace);

/* What the server has applied of the player's doing. */
typedef struct Progress {
    uint32_t commands, input;
    Stamp input_applied_at;
    uint32_t done_input; /* Unlike `input`, it outlasts a release. */
    uint32_t received_input;
} Progress;

typedef struct Replicator {
    Replication *shared;
    Workspace *workspace;
    size_t packet_bytes_max, packet_overhead_bytes;
    Micros send_interval, heartbeat_interval;
    void (*send)(void *context, Bytes packet);
    void *context;

    uint8_t epoch;
    Survey survey;
    Slots slots;
    ExpiringQueue expiring;
    Flight flight;
    Pacer pacer;
    Budget budget;

    Progress progress;
    bool has_early_input;
    int32_t early_input_ticks; /* The least since the last step report. */
    ViewNote view_note;
    Delivery progress_delivery, view_delivery;
    uint32_t players_told;
    Micros ack_interval_told;

    Micros turn_at, changed_at, sent_at, status_at, reliable_sent_at;
    Micros synced_at, recorded_at; /* When it last sent more than a probe, and any records. */
    unsigned quick_repeats;        /* Turns taken out of time since the last change. */
    bool change_is_alone;
    unsigned probes_unanswered;
    bool repeats_at_once;  /* It wants a turn in the next tick. */
    size_t reliable_bytes; /* Sent since the last packet. */
    bool others_waited;    /* The last packet had room only for the player's own. */
    double record_bytes;   /* The recent mean. */
} Replicator;

/* Set the members up to `context`, and zero the rest, before this. `rtt` is the handshake's. */
void replicator_start(Replicator *replicator, Micros rtt, Micros now);
void replicator_free(Replicator *replicator);

/* Forgets what the client holds. Returns the epoch to announce. */
uint8_t replicator_new_epoch(Replicator *replicator);

/* The schema is measured like all else, but leaves no debt. */
void replicator_on_greeting_sent(Replicator *replicator, size_t wire_bytes, Micros now);

/* What the reliable stream may put on the wire now. */
size_t replicator_reliable_allowance(Replicator *replicator, size_t waiting_bytes, TurnPhase phase,
                                     Micros now);

/* `lost_bytes` are those that it has had to send again. */
void replicator_on_reliable_sent(Replicator *replicator, size_t wire_bytes, size_t lost_bytes,
                                 Micros now);

/* An empty packet, for its ack alone. */
void replicator_send_probe(Replicator *replicator, Micros now);

/* Asks for what replicator_send will read beyond the struct itself. */
void replicator_prefetch(const Replicator *replicator);

/* One turn. Without a view it sends no state, and with one it must follow that tick's survey.
 * Returns the budget that is left, for blobs. */
size_t replicator_send(Replicator *replicator, const View *view, Progress progress, Micros now);

void replicator_on_ack(Replicator *replicator, const Ack *ack, Micros now);

/* A change of input has come this long before its tick. */
void replicator_on_input(Replicator *replicator, int32_t early_ticks);

/* For sync_turn.c. The second completes `sent`, and returns the packet's size on the wire. */
void replicator_fill_budget(Replicator *replicator, Micros now);
size_t replicator_transmit(Replicator *replicator, Bytes bytes, SentPacket sent,
                           const SlotList *slots, Micros now);

/* Where the client drew `entity` at the moment of `sight`. False if it did not hold it. */
bool replicator_rewind(const Replicator *replicator, const Entity *entity, const Sight *sight,
                       FreshetPoint *position);
