#include "server/world/entity.h"

#include "protocol/values/conform.h"
#include "support/memory.h"

#include <stdalign.h>

/* It starts a cache line. aligned_alloc would leave scraps between entities, which makes freeing
 * many of them slow. */
static Entity *allocate_entity(size_t field_count) {
    size_t slack_bytes = CACHE_LINE_BYTES - alignof(max_align_t);
    char *block = allocate(1, slack_bytes + sizeof(Entity) + field_count * sizeof(StoredField));
    uint8_t offset_bytes = -(uintptr_t)block % CACHE_LINE_BYTES;
    Entity *entity = (void *)(block + offset_bytes);
    entity->offset_bytes = offset_bytes;
    entity->field_count = (uint8_t)field_count;
    return entity;
}

Entity *entity_create(const FreshetKind *kind, Stamp now) {
    size_t count = field_count(kind->fields);
    Entity *entity = allocate_entity(count);
    entity->kind = kind;
    entity->spawned_at = now;
    entity->weight = (float)kind->weight;
    if (kind->data_bytes) entity->data = allocate(1, kind->data_bytes);

    for (size_t i = 0; i < count; i++)
        entity->fields[i] = stored_field_create(&kind->fields[i], now);
    if (count) entity->fields_changed_at = now;
    return entity;
}

void entity_destroy(Entity *entity) {
    for (size_t i = 0; i < entity->field_count; i++) stored_field_free(&entity->fields[i], 0, NULL);
    free(entity->path);
    free(entity->history);
    free(entity->data);
    free(entity->placement);
    free(entity->turning);
    free((char *)entity - entity->offset_bytes);
}

void entity_note_change(const Entity *entity, Stamp now) {
    if (entity->changes) changes_add(entity->changes, entity_index(entity), (Tick)now);
}

static void note_field_change(Entity *entity, size_t field, Stamp now) {
    entity->fields_changed_at = now;
    entity_note_change(entity, now);
    /* Others must not even learn that a private field changed. */
    if (entity->kind->fields[field].owner_only)
        entity->owner_only_changed_at = now;
    else
        entity->changed_at = now;
}

void entity_set_field(Entity *entity, size_t field, FreshetValue value, Stamp now, Blocks *lent) {
    if (stored_field_set(&entity->fields[field], value, now, lent))
        note_field_change(entity, field, now);
}

void entity_set_item(Entity *entity, size_t field, size_t index, FreshetValue item, Stamp now,
                     Blocks *lent) {
    if (stored_field_set_item(&entity->fields[field], index, item, now, lent))
        note_field_change(entity, field, now);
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
        values[i] = stored_field_changes(stored, since, arena);
    }
    return values;
}
