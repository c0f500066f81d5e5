/* An entity's state is stored once, however many see it. Each part of it carries the tick at which
 * it last changed, so what a client lacks follows from the one tick that it has acknowledged. */
#pragma once

#include "protocol/motion.h"
#include "support/arena.h"

#include <freshet/schema.h>

/* A tick that does not wrap. 0 is before everything. */
typedef uint64_t Stamp;

typedef struct StoredField {
    FreshetValue value;
    Stamp changed_at;
    Stamp *item_changed_at; /* For a list. */
} StoredField;

typedef struct Entity {
    /* What a view reads of every entity near it comes first. */
    struct Entity *next_in_cell;
    Point position;
    uint64_t visit;      /* A view's scratch: the update that last marked this entity... */
    uint32_t visit_slot; /* ...and the slot that it has there. */
    float weight;
    uint64_t id, owner;
    Stamp changed_at, owner_only_changed_at;

    struct World *world;
    struct Entity **link_in_cell;
    size_t index, mover_index;

    Motion motion;
    Stamp moved_at, teleported_at;
    struct Path *path;
    struct History *history;
    bool faces_by_order; /* The game has set its facing, so placing it does not turn it. */
    Stamp placed_at;
    FreshetPoint placed_position, placed_velocity;

    const FreshetKind *kind;
    size_t field_count;
    void *data;
    StoredField fields[];
} Entity;

Entity *entity_create(const FreshetKind *kind, Stamp now);
void entity_destroy(Entity *entity);

/* `value` has been conformed to the field. */
void entity_set_field(Entity *entity, size_t index, FreshetValue value, Stamp now);

/* The fields of a record: what changed after `since` and may be shown. NULL if there is nothing. */
const FreshetValue *entity_changes(const Entity *entity, Stamp since, bool for_owner, Arena *arena);
