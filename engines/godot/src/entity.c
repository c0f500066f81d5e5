#include "entity.h"

#include "values.h"

Entity *entity_new(uint64_t id, const char *kind, const FreshetEntityState *state) {
    Entity *entity = instance_new(&entity_class);
    entity->id = id;
    keep(&entity->kind, from_text(kind));
    if (!state) return entity;
    entity_take_fields(entity, state, UINT64_MAX);
    entity_take_pose(entity, state);
    return entity;
}

Variant entity_take_fields(Entity *entity, const FreshetEntityState *state, uint64_t changed) {
    Variant names = construct(TYPE(PACKED_STRING_ARRAY), NO_ARGS);
    for (uint32_t i = 0; i < state->fields.length; i++) {
        if (!(changed >> i & 1)) continue;
        Variant name = from_text(state->kind->fields[i].name);
        set(entity->fields, name, from_value(state->fields.as.items[i]));
        set(entity->shown, name, from_value(state->shown.as.items[i]));
        call(names, "append", ARGS(name));
    }
    return names;
}

void entity_take_pose(Entity *entity, const FreshetEntityState *state) {
    entity->owned = state->owned;
    entity->pose = state->pose;
    entity->confirmed = state->confirmed;
    entity->confirmed_tick = state->confirmed_tick;
    for (uint32_t i = 0; i < state->shown.length; i++) {
        const FreshetField *field = &state->kind->fields[i];
        if (field->smoothed || (field->predicted && state->owned))
            set(entity->shown, from_text(field->name), from_value(state->shown.as.items[i]));
    }
}

static const Property properties[] = {
    {{"id", TYPE(INT)}, MEMBER(Entity, id)},
    {{"kind", TYPE(STRING)}, MEMBER(Entity, kind)},
    {{"owned", TYPE(BOOL)}, MEMBER(Entity, owned)},
    {{"fields", TYPE(DICTIONARY)}, MEMBER(Entity, fields)},
    {{"shown", TYPE(DICTIONARY)}, MEMBER(Entity, shown)},
    {{"position", TYPE(VECTOR3)}, MEMBER(Entity, pose.position)},
    {{"velocity", TYPE(VECTOR3)}, MEMBER(Entity, pose.velocity)},
    {{"destination", TYPE(VECTOR3)}, MEMBER(Entity, pose.destination)},
    {{"rotation", TYPE(QUATERNION)}, MEMBER(Entity, pose.rotation)},
    {{"facing_radians", TYPE(FLOAT)}, MEMBER(Entity, pose.facing_radians)},
    {{"speed", TYPE(FLOAT)}, MEMBER(Entity, pose.speed)},
    {{"walking", TYPE(BOOL)}, MEMBER(Entity, pose.walking)},
    {{"confirmed_position", TYPE(VECTOR3)}, MEMBER(Entity, confirmed.position)},
    {{"confirmed_tick", TYPE(INT)}, MEMBER(Entity, confirmed_tick)},
    {{0}}};

const Class entity_class = {
    "FreshetEntity", "RefCounted", sizeof(Entity), properties,
    .signals = (const Signal[]){{"changed", {{"fields", TYPE(PACKED_STRING_ARRAY)}}}, {0}}};
