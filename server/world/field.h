/* A field's value, and when each part of it last changed.
 *
 * A value that the game has been handed stays as it was. So a change does not free such memory, but
 * adds it to `lent`, for the caller to free in time. With a NULL `lent`, nobody is looking. */
#pragma once

#include "support/arena.h"
#include "support/memory.h"

#include <freshet/schema.h>

/* A tick that does not wrap. 0 is before everything. */
typedef uint64_t Stamp;

typedef struct StoredField {
    FreshetValue value;
    Stamp changed_at;
    struct StoredList *list; /* Only a list has one. */
    bool is_lent;            /* The game has been handed this value. */

    /* For the running callback's transaction. */
    bool is_refused;
    uint32_t undo_number; /* From 1, or 0 for none. */
} StoredField;

typedef ARRAY(void *) Blocks;

StoredField stored_field_create(const FreshetField *field, Stamp now);
void stored_field_free(StoredField *stored, Stamp now, Blocks *lent); /* It may be freed again. */

/* Both take what has been conformed to the field, and return whether it changed anything. The
 * second appends at the length, and removes with none: the last item then takes the place. */
bool stored_field_set(StoredField *stored, FreshetValue value, Stamp now, Blocks *lent);
bool stored_field_set_item(StoredField *stored, size_t index, FreshetValue item, Stamp now,
                           Blocks *lent);

/* Its value, with none in place of each item of a list that has not changed after `since`. */
FreshetValue stored_field_changes(const StoredField *stored, Stamp since, Arena *arena);
