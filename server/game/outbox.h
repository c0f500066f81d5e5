/* What a player is told reliably, in the order that the game said it: events, blobs, rejections and
 * changes of world. Each is kept until the client itself has counted it or something after it,
 * because ENet's acks stop at the gateway and die with the connection.
 *
 *     confirmed | forgotten | sent | unsent   <--   waiting for state, blobs
 *                           '-unconfirmed-'
 *
 * A backlog waits here and nowhere else, since only a window of it is sent ahead of the client's
 * count. Past a bound the outbox is *reset*: it drops what it holds, and puts a notice in its
 * place. Neither side's counts start afresh, so acks and commands that are under way stay right. */
#pragma once

#include "protocol/bounds.h"
#include "server/game/payloads.h"
#include "support/memory.h"

enum {
    BACKLOG_BYTES_PER_PLAYER_MAX = 8 * 1024 * 1024,
    BACKLOG_BLOBS_PER_PLAYER_MAX = 4096,
    BACKLOG_MEMORY_MIB_DEFAULT = 512
};

/* All the outboxes of a server, and what they share. Only the bound needs to be set. */
typedef struct Outboxes {
    size_t memory_bytes_max;
    ARRAY(struct Outbox *) members;
    Payloads messages, blobs;
    size_t ring_bytes;
    uint64_t resets;
    uint64_t event_bytes[OPS_MAX]; /* Ever added, by event. */
    Buffer notice;
} Outboxes;

typedef struct Outbox {
    Outboxes *all;
    size_t index; /* Among `all`. */

    PayloadQueue unconfirmed;
    size_t unconfirmed_bytes, worlds;
    /* The part of the unconfirmed that has been sent on this connection. */
    struct {
        size_t count, bytes, worlds;
        uint32_t events, rejections;
    } sent;
    /* What was sent and then dropped by a reset. The client may or may not get it. */
    struct {
        size_t bytes;
        uint32_t events;
    } forgotten;
    uint32_t confirmed; /* Events and pieces of blobs, which clients count together. */
    uint32_t rejections, rejections_dropped; /* The serial numbers of the newest of each. */
    uint32_t restarts;
    uint32_t newest_ended_call; /* A reset tells the client to wait for none up to this. */

    PayloadQueue waiting; /* For the state of their tick. */
    size_t waiting_bytes;
    PayloadQueue blobs; /* The first is under way. */
    size_t blob_offset, blob_credit_bytes;

    bool starts_with_notice;
    bool overflowed; /* It was reset, and the game has yet to hear of that. */
    bool is_final;   /* No ack will be waited for. */
} Outbox;

/* A message, or else a change to a world of this size. It lasts until the next call for any outbox.
 */
typedef struct OutboxItem {
    Bytes message;
    Space world_space;
} OutboxItem;

size_t outboxes_memory_bytes(const Outboxes *all);
void outboxes_free(Outboxes *all);

/* The outbox must not move until it is freed. */
void outbox_start(Outbox *outbox, Outboxes *all);
void outbox_free(Outbox *outbox);

/* Each of these may reset this outbox or others, but none calls the game or touches a connection.
 */
void outbox_add(Outbox *outbox, Bytes message);
void outbox_add_rejection(Outbox *outbox, uint32_t command, const char *text, const char *code,
                          Buffer *scratch);
void outbox_add_world(Outbox *outbox, const Space *space);
void outbox_add_waiting(Outbox *outbox, Bytes message, Stamp tick);
void outbox_add_blob(Outbox *outbox, const char *name, Bytes contents);

/* Call it before adding the answer or the rejection that ends a call. */
void outbox_note_call_end(Outbox *outbox, uint32_t command);

void outbox_release_waiting(Outbox *outbox, Stamp held_through);

/* One turn's worth: what state has left, or a fixed share of the whole if that is more. */
void outbox_advance_blob(Outbox *outbox, size_t spare_bytes, size_t budget_bytes, Buffer *scratch);

/* These two are false while the window is full. */
bool outbox_has_unsent(const Outbox *outbox);
bool outbox_next_unsent(Outbox *outbox, OutboxItem *item);

size_t outbox_unsent_bytes(const Outbox *outbox);
void outbox_confirm(Outbox *outbox, uint32_t events_received);

/* Whether there was a reset whose notice has left, so that the client is ready for more. */
bool outbox_awaits_refill(const Outbox *outbox);

/* Before a goodbye: lets out at once all that is unsent, or a notice and the newest that fit. */
void outbox_finish(Outbox *outbox, size_t room_bytes);

/* For a new connection. False if the counts cannot be the client's. */
bool outbox_rewind(Outbox *outbox, uint32_t events_received, uint32_t rejections_received);
uint32_t outbox_rejections_sent(const Outbox *outbox);

/* For a client that has lost count: drops what it may have had, and counts from 0. */
void outbox_restart(Outbox *outbox);
