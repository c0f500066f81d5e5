/* An entity's state is stored once, however many see it. Each part of it carries the tick at which
 * it last changed, so what a client lacks follows from the one tick that it has acknowledged. */
#pragma once

#include "protocol/motion.h"
#include "support/arena.h"
#include "support/memory.h"

#include <freshet/schema.h>

/* A tick that does not wrap. 0 is before everything. */
typedef uint64_t Stamp;

/* Who to tell when an entity changes. Telling is raising a flag, so that a view's work follows what
 * changed and not what it holds. Zero has no holders. */

typedef struct Holder {
    uint64_t *flags; /* A bitset, or NULL in a vacancy. */
    uint32_t flag;   /* In a vacancy, the place of the next one. */
} Holder;

typedef struct Holders {
    ARRAY(Holder) places;
    uint32_t count, first_vacancy;
} Holders;

typedef struct StoredField {
    FreshetValue value;
    Stamp changed_at;
    Stamp *item_changed_at;         /* For a list. */
    bool is_lent;                   /* The game has been handed this value. */
    bool is_remembered, is_refused; /* By the running callback's transaction. */
} StoredField;

typedef struct Entity {
    /* What a tick reads of a mover comes first, then what a record needs. */
    Motion motion;
    Point position;
    struct Cell *cell;
    uint32_t index_in_cell;
    float weight;
    struct World *world; /* NULL once it is removed. */
    Stamp changed_at, owner_only_changed_at;
    Stamp moved_at, teleported_at, fields_changed_at;
    uint64_t id, owner;
    const FreshetKind *kind;

    Holders holders;
    Stamp told_at;
    size_t index, mover_index;
    struct Path *path;
    struct History *history;
    bool faces_by_order; /* The game has set its facing, so placing it does not turn it. */
    Stamp placed_at;
    FreshetPoint placed_position, placed_velocity;

    size_t field_count;
    void *data;
    struct TimerLink *timers; /* Those that end with it. */
    StoredField fields[];
} Entity;

Entity *entity_create(const FreshetKind *kind, Stamp now);

/* Tells its holders. The struct itself stays, without a world, until the last has let go. */
void entity_destroy(Entity *entity);

/* Returns the place to pass to entity_let_go. */
uint32_t entity_hold(Entity *entity, Holder holder);
void entity_let_go(Entity *entity, uint32_t place);

void holders_tell(const Holders *holders);
/* Holders look only once a tick has ended, so one telling covers all of its changes. */
void entity_tell_holders(Entity *entity, Stamp now);

/* The memory of a value that was lent, for the caller to free in time, or NULL. */
void *entity_take_lent(Entity *entity, size_t index);
/* `value` has been conformed to the field. Returns the same for the old one. */
void *entity_set_field(Entity *entity, size_t index, FreshetValue value, Stamp now);

/* The fields of a record: what changed after `since` and may be shown. NULL if there is nothing. */
const FreshetValue *entity_changes(const Entity *entity, Stamp since, bool for_owner, Arena *arena);
