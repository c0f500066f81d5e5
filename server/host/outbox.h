/* What a player is told reliably, in the order that the game said it: events, blobs, rejections and
 * changes of world. Each is kept until the client itself has counted it or something after it,
 * because ENet's acks stop at the gateway and die with the connection. Zero is an empty outbox. */
#pragma once

#include "server/host/blobs.h"
#include "server/world/entity.h"
#include "support/queue.h"

typedef struct Outbox {
    Queue unconfirmed;
    uint32_t confirmed; /* Events and pieces of blobs, which clients count together. */
    uint32_t rejections, rejections_dropped; /* The serial numbers of the newest of each. */
    uint32_t rejections_in_flight;
    uint32_t restarts;
    size_t sent_count, sent_cursor; /* Of the unconfirmed, on this connection. */
    size_t worlds, worlds_sent;     /* Likewise. */
    Queue waiting;                  /* For the state of their tick: a Stamp, then the message. */
    Blobs blobs;                    /* The first is under way. */
    size_t blob_offset, blob_credit_bytes;
    bool overflowed; /* Something was dropped, so the player cannot go on. */
} Outbox;

/* A message, or else a change to a world of this size. */
typedef struct OutboxItem {
    Bytes message;
    Point world_bounds;
} OutboxItem;

void outbox_add(Outbox *outbox, Bytes message);
void outbox_add_rejection(Outbox *outbox, uint32_t command, const char *text, Buffer *scratch);
void outbox_add_world(Outbox *outbox, Point bounds);
void outbox_add_waiting(Outbox *outbox, Bytes message, Stamp tick);
void outbox_release_waiting(Outbox *outbox, Stamp held_through);

/* Takes over the caller's hold. */
void outbox_add_blob(Outbox *outbox, Blob *blob);

/* One send chance's worth: what state has left, or a fixed share of the whole if that is more. */
void outbox_advance_blob(Outbox *outbox, size_t spare_bytes, size_t budget_bytes, Buffer *scratch);

bool outbox_has_unsent(const Outbox *outbox);
bool outbox_has_unsent_world(const Outbox *outbox);
bool outbox_next_unsent(Outbox *outbox, OutboxItem *item);
void outbox_confirm(Outbox *outbox, uint32_t events_received);

/* For a new connection. False if the counts cannot be the client's. */
bool outbox_rewind(Outbox *outbox, uint32_t events_received, uint32_t rejections_received);
uint32_t outbox_rejections_sent(const Outbox *outbox);
bool outbox_holds_world(const Outbox *outbox);

/* For a client that has lost count: drops what it may have had, and counts from 0. */
void outbox_restart(Outbox *outbox);
void outbox_free(Outbox *outbox);
