/* The client's copy of what is in view. Set its space, and zero the rest. */
#pragma once

#include "native-client/replica/ramps.h"
#include "native-client/replica/trail.h"
#include "protocol/sync/records.h"
#include "support/containers/id_map.h"
#include "support/memory.h"

typedef struct Replicated {
    FreshetEntityState state; /* The poses are filled in when someone asks. */
    Motion motion;            /* The newest that the server confirmed. */
    Trail trail;
    Ramps ramps;
    Tick entered_tick; /* The start of its first segment. */
    Tick left_tick;
    bool has_left;
    bool predicted; /* It was last drawn in the present, as the avatar is. */
    uint32_t slot;
    size_t index;
    FreshetValue fields[];
} Replicated;

typedef struct Replica {
    Space space;
    ARRAY(Replicated *) entities;
    ARRAY(Replicated *) by_slot;
    IdMap slots_by_id;

    int32_t delay_ticks;          /* From the render tick to the packet being applied. */
    ARRAY(Replicated *) departed; /* They have left, but not yet at the render tick. */
    ARRAY(Replicated *) visible;  /* As of replica_list_visible. */
    bool visible_is_listed;       /* Each packet and each clearing resets it. */
} Replica;

typedef ARRAY(FreshetEvent) Events;

/* Call it before each packet's records. Without it, nothing is kept for drawing the past. */
void replica_begin_packet(Replica *replica, Tick tick, Tick render_tick);

/* These add an event for each thing that really changed. */
void replica_apply(Replica *replica, const Schema *schema, const Record *record, Tick tick,
                   Events *events);
void replica_clear(Replica *replica, Events *events);

/* Fills `visible` with what exists at the render tick, and with the avatar, which may be NULL. */
void replica_list_visible(Replica *replica, Tick render_tick, const Replicated *avatar);

Replicated *replica_find(const Replica *replica, uint64_t id);
void replica_free(Replica *replica);
