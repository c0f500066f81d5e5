/* An entity's state is stored once, however many see it. Each part of it carries the tick at which
 * it last changed, so what a client lacks follows from the one tick that it has acknowledged. */
#pragma once

#include "protocol/motion.h"
#include "server/world/changes.h"
#include "server/world/field.h"
#include "server/world/handles.h"

/* What the game's own physics last said, exactly. */
typedef struct Placement {
    Stamp at; /* 0 after any other order. */
    FreshetPoint position, velocity;

    /* Only a game with gravity or height keeps these, to tell how the velocity goes on. */
    FreshetPoint acceleration; /* Since the tick before. */
    uint32_t steady_ticks;     /* For which it has hardly changed. */
} Placement;

typedef struct Entity {
    /* What a tick reads of a mover is in the first cache line. Then comes what a record needs. */
    struct Cell *cell;
    uint32_t index_in_cell;
    Point position;
    Motion motion;
    float weight;
    struct World *world;
    Stamp changed_at, owner_only_changed_at;
    Stamp spawned_at;
    uint64_t id, owner;
    Stamp moved_at, teleported_at, fields_changed_at;
    const FreshetKind *kind;

    Changes *changes; /* NULL until it has an id. */
    uint32_t index, mover_index, index_in_owned;
    uint8_t field_count;
    uint8_t offset_bytes;    /* From the start of its memory. */
    bool faces_by_order : 1; /* The game has set its facing, so placing it does not turn it. */
    bool keeps_course : 1;   /* Its segment has only turned it, and `turning` has the course. */
    bool was_followed : 1;   /* By any view, at any time. */
    bool was_brought : 1;    /* Into a match, by the player who owned it. */
    struct Path *path;
    struct History *history;
    Placement *placement;    /* NULL until it is first placed. */
    struct Turning *turning; /* NULL until a segment first leaves something out. */
    void *data;
    struct TimerLink *timers;      /* Those that end with it. */
    struct Embodiment *embodiment; /* If its owner's character has been saved from it. */
    StoredField fields[];
} Entity;

Entity *entity_create(const FreshetKind *kind, Stamp now);
void entity_destroy(Entity *entity);

static inline EntityIndex entity_index(const Entity *entity) {
    return entity->id & HANDLES_MAX;
}

/* Has the views that hold it look at it again. */
void entity_note_change(const Entity *entity, Stamp now);

/* The newest change that such a viewer may know of. */
static inline Stamp entity_changed_at(const Entity *entity, bool for_owner) {
    return for_owner && entity->owner_only_changed_at > entity->changed_at
               ? entity->owner_only_changed_at
               : entity->changed_at;
}

/* As stored_field_set and stored_field_set_item. */
void entity_set_field(Entity *entity, size_t field, FreshetValue value, Stamp now, Blocks *lent);
void entity_set_item(Entity *entity, size_t field, size_t index, FreshetValue item, Stamp now,
                     Blocks *lent);

/* The fields of a record: what changed after `since` and may be shown. NULL if there is nothing. */
const FreshetValue *entity_changes(const Entity *entity, Stamp since, bool for_owner, Arena *arena);
