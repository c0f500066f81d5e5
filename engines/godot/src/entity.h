/* FreshetEntity: a copy of an entity's state, which a script may keep for as long as it likes. */
#pragma once

#include "class.h"

#include <freshet/client.h>

typedef struct Entity {
    Instance instance;
    uint64_t id;
    bool owned;
    FreshetPose pose, confirmed;
    uint32_t confirmed_tick;
    Variant kind, fields, shown;
} Entity;

extern const Class entity_class;

/* `state` is NULL for one that has already left again. */
Entity *entity_new(uint64_t id, const char *kind, const FreshetEntityState *state);

/* Bit i stands for field i. Returns their names. */
Variant entity_take_fields(Entity *entity, const FreshetEntityState *state, uint64_t changed);

/* Takes what changes with each frame. */
void entity_take_pose(Entity *entity, const FreshetEntityState *state);
