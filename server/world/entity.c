#include "server/world/entity.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"
#include "support/memory.h"

Entity *entity_create(const FreshetKind *kind, Stamp now) {
    size_t count = field_count(kind->fields);
    Entity *entity = allocate_aligned(sizeof *entity + count * sizeof(StoredField));
    entity->kind = kind;
    entity->spawned_at = now;
    entity->field_count = count;
    entity->weight = (float)kind->weight;
    if (kind->data_bytes) entity->data = allocate(1, kind->data_bytes);

    Arena arena = {0};
    for (size_t i = 0; i < count; i++) {
        const FreshetField *field = &kind->fields[i];
        if (field->type == FRESHET_LIST)
            entity->fields[i].item_changed_at = allocate(field->max_length, sizeof(Stamp));
        entity_set_field(entity, i, value_zero(field, &arena), now);
    }
    arena_free(&arena);
    return entity;
}

void entity_destroy(Entity *entity) {
    for (size_t i = 0; i < entity->field_count; i++) {
        value_release(&entity->fields[i].value);
        free(entity->fields[i].item_changed_at);
    }
    free(entity->path);
    free(entity->history);
    free(entity->data);
    free(entity);
}

void entity_note_change(const Entity *entity, Stamp now) {
    if (entity->changes) changes_add(entity->changes, entity_index(entity), (Tick)now);
}

void *entity_take_lent(Entity *entity, size_t index) {
    StoredField *stored = &entity->fields[index];
    void *lent = stored->is_lent ? value_block(stored->value) : NULL;
    if (lent) stored->value = freshet_none();
    stored->is_lent = false;
    return lent;
}

void *entity_set_field(Entity *entity, size_t index, FreshetValue value, Stamp now) {
    StoredField *stored = &entity->fields[index];
    if (value_equal(stored->value, value)) return NULL;
    for (size_t i = 0; stored->item_changed_at && i < value.length; i++)
        if (i >= stored->value.length || !value_equal(stored->value.as.items[i], value.as.items[i]))
            stored->item_changed_at[i] = now;
    void *lent = entity_take_lent(entity, index);
    value_assign(&stored->value, value);
    stored->changed_at = entity->fields_changed_at = now;
    entity_note_change(entity, now);
    /* Others must not even learn that a private field changed. */
    if (entity->kind->fields[index].owner_only)
        entity->owner_only_changed_at = now;
    else
        entity->changed_at = now;
    return lent;
}

static FreshetValue changed_items(const StoredField *stored, Stamp since, Arena *arena) {
    FreshetValue *items = arena_allocate(arena, stored->value.length, sizeof *items);
    for (size_t i = 0; i < stored->value.length; i++)
        if (stored->item_changed_at[i] > since) items[i] = stored->value.as.items[i];
    return freshet_list(items, stored->value.length);
}

const FreshetValue *entity_changes(const Entity *entity, Stamp since, bool for_owner,
                                   Arena *arena) {
    if (entity->fields_changed_at <= since) return NULL;
    FreshetValue *values = NULL;
    for (size_t i = 0; i < entity->field_count; i++) {
        const StoredField *stored = &entity->fields[i];
        if (stored->changed_at <= since || (entity->kind->fields[i].owner_only && !for_owner))
            continue;
        if (!values) values = arena_allocate(arena, entity->field_count, sizeof *values);
        values[i] = stored->item_changed_at ? changed_items(stored, since, arena) : stored->value;
    }
    return values;
}
