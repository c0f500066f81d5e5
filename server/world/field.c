#include "server/world/field.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"

#include <string.h>

/* Each item has memory of its own, so that setting one touches no other. */
typedef struct StoredList {
    ARRAY(FreshetValue) items;
    Stamp shared_at; /* Through this tick, an array that was lent may point into the same items. */
    Stamp item_changed_at[];
} StoredList;

static void discard(void *block, bool is_lent, Blocks *lent) {
    if (is_lent && lent)
        ARRAY_PUSH(*lent, block);
    else
        free(block);
}

/* Leaves the array that was lent to the game, and carries on with a copy. */
static void unshare(StoredField *stored, Stamp now, Blocks *lent) {
    StoredList *list = stored->list;
    if (!stored->is_lent) return;
    FreshetValue *shared = list->items.items;
    list->items.capacity = 0;
    list->items.items =
        grow_array(NULL, &list->items.capacity, list->items.count + 1, sizeof *shared);
    memcpy(list->items.items, shared, list->items.count * sizeof *shared);
    discard(shared, true, lent);
    list->shared_at = now;
    stored->is_lent = false;
}

static bool put_item(StoredField *stored, size_t index, FreshetValue item, Stamp now,
                     Blocks *lent) {
    StoredList *list = stored->list;
    if (index < list->items.count && value_equal(list->items.items[index], item)) return false;
    unshare(stored, now, lent);
    FreshetValue copy = freshet_none();
    value_assign(&copy, item);
    if (index < list->items.count)
        discard(value_block(list->items.items[index]), list->shared_at == now, lent);
    else
        ARRAY_PUSH(list->items, copy);
    list->items.items[index] = copy;
    list->item_changed_at[index] = now;
    return true;
}

static bool cut(StoredField *stored, size_t count, Stamp now, Blocks *lent) {
    StoredList *list = stored->list;
    if (count >= list->items.count) return false;
    unshare(stored, now, lent);
    while (list->items.count > count)
        discard(value_block(list->items.items[--list->items.count]), list->shared_at == now, lent);
    ARRAY_TRIM(list->items, 16);
    return true;
}

static void note_list_change(StoredField *stored, Stamp now) {
    stored->value.as.items = stored->list->items.items;
    stored->value.length = (uint32_t)stored->list->items.count;
    stored->changed_at = now;
}

StoredField stored_field_create(const FreshetField *field, Stamp now) {
    Arena arena = {0};
    StoredField stored = {.changed_at = now};
    FreshetValue zero = value_zero(field, &arena);
    if (field->type == FRESHET_LIST) {
        stored.value = zero;
        stored.list = allocate(1, sizeof(StoredList) + field->max_length * sizeof(Stamp));
        ARRAY_RESERVE(stored.list->items, 1);
        note_list_change(&stored, now);
    } else {
        value_assign(&stored.value, zero);
    }
    arena_free(&arena);
    return stored;
}

void stored_field_free(StoredField *stored, Stamp now, Blocks *lent) {
    if (stored->list) {
        cut(stored, 0, now, lent);
        discard(stored->list->items.items, stored->is_lent, lent);
        free(stored->list);
    } else {
        discard(value_block(stored->value), stored->is_lent, lent);
    }
    *stored = (StoredField){0};
}

static bool set_list(StoredField *stored, FreshetValue list, Stamp now, Blocks *lent) {
    bool has_changed = false;
    for (size_t i = 0; i < list.length; i++)
        has_changed |= put_item(stored, i, list.as.items[i], now, lent);
    has_changed |= cut(stored, list.length, now, lent);
    if (has_changed) note_list_change(stored, now);
    return has_changed;
}

bool stored_field_set(StoredField *stored, FreshetValue value, Stamp now, Blocks *lent) {
    if (stored->list) return set_list(stored, value, now, lent);
    if (value_equal(stored->value, value)) return false;
    FreshetValue copy = freshet_none();
    value_assign(&copy, value);
    discard(value_block(stored->value), stored->is_lent, lent);
    stored->value = copy;
    stored->is_lent = false;
    stored->changed_at = now;
    return true;
}

bool stored_field_set_item(StoredField *stored, size_t index, FreshetValue item, Stamp now,
                           Blocks *lent) {
    if (item.type == FRESHET_NONE) {
        size_t last = stored->value.length - 1;
        put_item(stored, index, stored->value.as.items[last], now, lent);
        cut(stored, last, now, lent);
    } else if (!put_item(stored, index, item, now, lent)) {
        return false;
    }
    note_list_change(stored, now);
    return true;
}

FreshetValue stored_field_changes(const StoredField *stored, Stamp since, Arena *arena) {
    if (!stored->list) return stored->value;
    FreshetValue *items = arena_allocate(arena, stored->value.length, sizeof *items);
    for (size_t i = 0; i < stored->value.length; i++)
        if (stored->list->item_changed_at[i] > since) items[i] = stored->value.as.items[i];
    return freshet_list(items, stored->value.length);
}
