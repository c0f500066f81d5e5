#include "native-client/replica/replica.h"

#include "protocol/bounds.h"
#include "protocol/values/conform.h"
#include "protocol/values/value.h"

Replicated *replica_find(const Replica *replica, uint64_t id) {
    uint32_t slot;
    return id_map_find(&replica->slots_by_id, id, &slot) ? replica->by_slot.items[slot] : NULL;
}

static FreshetEvent event_for(FreshetEventType type, const Replicated *entity, Tick tick) {
    return (FreshetEvent){
        .type = type, .tick = tick, .entity = entity->state.id, .name = entity->state.kind->name};
}

static void free_entity(Replicated *entity) {
    for (size_t i = 0; i < entity->state.fields.length; i++) value_release(&entity->fields[i]);
    trail_free(&entity->trail);
    free(entity->ramps.items);
    free(entity);
}

static void remove_entity(Replica *replica, Replicated *entity, Tick tick, Events *events) {
    if (events) ARRAY_PUSH(*events, event_for(FRESHET_EVENT_LEAVE, entity, tick));
    id_map_remove(&replica->slots_by_id, entity->state.id);
    replica->by_slot.items[entity->slot] = NULL;
    replica->entities.items[replica->entities.count - 1]->index = entity->index;
    ARRAY_SWAP_REMOVE(replica->entities, entity->index);
    entity->has_left = true;
    entity->left_tick = tick;
    if (replica->delay_ticks && !entity->predicted && replica->departed.count < SLOTS_MAX)
        ARRAY_PUSH(replica->departed, entity);
    else
        free_entity(entity);
}

static Replicated *add_entity(Replica *replica, const Schema *schema, const Record *record) {
    size_t count = schema->field_counts[record->kind];
    Replicated *entity = allocate(1, sizeof *entity + count * sizeof(FreshetValue));
    const FreshetKind *kind = &schema->game.kinds[record->kind];
    for (size_t i = 0; i < count; i++) entity->fields[i].name = kind->fields[i].name;
    entity->state = (FreshetEntityState){
        .id = record->id, .kind = kind, .fields = value_struct(entity->fields, count)};
    entity->entered_tick = record->motion.start;
    entity->slot = record->slot;
    entity->index = replica->entities.count;
    id_map_set(&replica->slots_by_id, record->id, record->slot);
    ARRAY_PUSH(replica->entities, entity);
    while (replica->by_slot.count <= record->slot) ARRAY_PUSH(replica->by_slot, NULL);
    replica->by_slot.items[record->slot] = entity;
    return entity;
}

static FreshetValue merge_list(const FreshetField *field, FreshetValue held, FreshetValue changes,
                               Arena *arena) {
    const FreshetField item = field_item(field);
    FreshetValue *items = arena_allocate(arena, changes.length, sizeof *items);
    for (size_t i = 0; i < changes.length; i++) {
        items[i] = changes.as.items[i];
        if (items[i].type == FRESHET_NONE)
            items[i] = i < held.length ? held.as.items[i] : value_zero(&item, arena);
    }
    changes.as.items = items;
    return changes;
}

static uint64_t apply_fields(const Replica *replica, Replicated *entity, const Record *record,
                             Tick tick) {
    Tick render_tick = tick - replica->delay_ticks;
    uint64_t changed = 0;
    Arena arena = {0};
    for (size_t i = 0; i < entity->state.fields.length; i++) {
        FreshetValue value = record->fields[i];
        /* An enter is whole, so what it leaves out is no longer ours to know. */
        if (value.type == FRESHET_NONE && record->type != RECORD_ENTER) continue;
        if (value.type == FRESHET_LIST)
            value = merge_list(&entity->state.kind->fields[i], entity->fields[i], value, &arena);
        if (value_equal(value, entity->fields[i])) continue;
        if (entity->state.kind->fields[i].smoothed && value.type && entity->fields[i].type)
            ramps_add(&entity->ramps,
                      (Ramp){i, render_tick + 1, tick, value_number(entity->fields[i]),
                             value_number(value)},
                      render_tick);
        value_assign(&entity->fields[i], value_from(entity->fields[i].name, value));
        changed |= UINT64_C(1) << i;
    }
    arena_free(&arena);
    return changed;
}

static void update_entity(const Replica *replica, Replicated *entity, const Record *record,
                          FreshetEvent event, Events *events) {
    bool is_new = event.type == FRESHET_EVENT_ENTER;
    event.moved = record->has_motion && (is_new || !motion_equal(&entity->motion, &record->motion));
    if (event.moved) {
        entity->motion = record->motion;
        trail_add(&entity->trail, &record->motion, event.tick - replica->delay_ticks,
                  &replica->space);
    }
    if (record->fields) event.changed_fields = apply_fields(replica, entity, record, event.tick);
    bool changed_hands = record->type == RECORD_ENTER && entity->state.owned != record->owned;
    if (changed_hands) entity->state.owned = record->owned;
    entity->state.confirmed_tick = event.tick;
    if (event.moved || event.changed_fields || changed_hands) ARRAY_PUSH(*events, event);
}

void replica_begin_packet(Replica *replica, Tick tick, Tick render_tick) {
    replica->delay_ticks = MAX(ticks_since(tick, render_tick), 0);
    replica->visible_is_listed = false;
    for (size_t i = replica->departed.count; i--;) {
        if (ticks_since(render_tick, replica->departed.items[i]->left_tick) < 0) continue;
        free_entity(replica->departed.items[i]);
        ARRAY_SWAP_REMOVE(replica->departed, i);
    }
}

void replica_apply(Replica *replica, const Schema *schema, const Record *record, Tick tick,
                   Events *events) {
    Replicated *entity =
        record->slot < replica->by_slot.count ? replica->by_slot.items[record->slot] : NULL;
    bool is_enter = record->type == RECORD_ENTER;
    bool fits = entity && (!is_enter || entity->state.id == record->id) &&
                (!record->fields || entity->state.kind == &schema->game.kinds[record->kind]);

    if (entity && (record->type == RECORD_LEAVE || (is_enter && !fits))) {
        remove_entity(replica, entity, tick, events);
    } else if (fits) {
        update_entity(replica, entity, record, event_for(FRESHET_EVENT_UPDATE, entity, tick),
                      events);
    }
    if (!is_enter || fits) return;

    Replicated *older_copy = replica_find(replica, record->id);
    if (older_copy) remove_entity(replica, older_copy, tick, events);
    entity = add_entity(replica, schema, record);
    update_entity(replica, entity, record, event_for(FRESHET_EVENT_ENTER, entity, tick), events);
}

void replica_clear(Replica *replica, Events *events) {
    for (size_t slot = 0; slot < replica->by_slot.count; slot++) {
        Replicated *entity = replica->by_slot.items[slot];
        if (entity) remove_entity(replica, entity, entity->state.confirmed_tick, events);
    }
    while (replica->departed.count) free_entity(replica->departed.items[--replica->departed.count]);
    replica->visible_is_listed = false;
}

static bool exists_at(const Replicated *entity, Tick tick, const Space *space) {
    if (ticks_since(tick, entity->entered_tick) < 0) return false;
    /* A leave says only by when the entity was gone. One that outlives its walk gets a rest. */
    return !entity->has_left || (ticks_since(tick, entity->left_tick) < 0 &&
                                 !motion_has_arrived(&entity->motion, tick - 1, space));
}

void replica_list_visible(Replica *replica, Tick render_tick, const Replicated *avatar) {
    replica->visible.count = 0;
    replica->visible_is_listed = true;
    for (size_t i = 0; i < replica->entities.count; i++) {
        Replicated *entity = replica->entities.items[i];
        if (entity == avatar || exists_at(entity, render_tick, &replica->space))
            ARRAY_PUSH(replica->visible, entity);
    }
    for (size_t i = 0; i < replica->departed.count; i++) {
        Replicated *entity = replica->departed.items[i];
        if (exists_at(entity, render_tick, &replica->space) &&
            !replica_find(replica, entity->state.id))
            ARRAY_PUSH(replica->visible, entity);
    }
}

void replica_free(Replica *replica) {
    replica_clear(replica, NULL);
    free(replica->entities.items);
    free(replica->by_slot.items);
    id_map_free(&replica->slots_by_id);
    free(replica->departed.items);
    free(replica->visible.items);
}
