/* The public calls on entities and their fields. */
#include "server/api/handles.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"

static const double WEIGHT_MIN = 0.001, WEIGHT_MAX = 1000;

static Entity *spawn(Simulation *sim, World *world, const char *kind_name, FreshetPoint at,
                     const char *call) {
    const FreshetKind *kind = world ? kind_named(sim, call, kind_name) : NULL;
    if (!kind || !check_finite(sim, call, "at", at)) return NULL;
    Entity *entity = world_spawn(world, kind, point_within(at, &world->space));
    if (!entity) report_misuse(sim, call, "a server has %d entities at most", HANDLES_MAX);
    return entity;
}

FreshetEntity freshet_spawn(FreshetWorld world, const char *kind, FreshetPoint at) {
    return entity_handle(world.server,
                         spawn(world.server, WORLD_TO_CHANGE(world), kind, at, __func__));
}

/* A label shorter than the name gets as many whole characters as fit. */
static void set_label(Simulation *sim, Entity *entity, const FreshetField *label,
                      const char *text) {
    FreshetValue name = freshet_string(text);
    name.length = MIN(name.length, label->max_length);
    while ((text[name.length] & 0xC0) == 0x80) name.length--;
    entity_assign(sim, entity, label - entity->kind->fields, value_from(label->name, name));
}

FreshetEntity freshet_spawn_avatar(FreshetPlayer player, const char *kind, FreshetPoint at) {
    Player *owner = joined_player(player, __func__);
    Entity *entity = owner ? spawn(player.server, owner->view.world, kind, at, __func__) : NULL;
    FreshetEntity avatar = entity_handle(player.server, entity);
    if (!entity) return avatar;
    entity_set_owner(player.server, entity, owner);
    const FreshetField *label = field_with_role(entity->kind->fields, FRESHET_ROLE_LABEL);
    if (label) set_label(player.server, entity, label, owner->name);
    freshet_follow(player, avatar);
    return avatar;
}

void freshet_remove(FreshetEntity entity) {
    Entity *removed = ENTITY_TO_CHANGE(entity);
    if (removed) entity_remove(entity.server, removed);
}

FreshetEntity freshet_entity_by_id(FreshetServer *server, uint64_t id) {
    return entity_handle(server, entity_of((FreshetEntity){server, id}));
}

bool freshet_entity_exists(FreshetEntity entity) {
    return entity_of(entity);
}

bool freshet_is(FreshetEntity entity, const char *kind) {
    const Entity *found = entity_of(entity);
    return found && found->kind == kind_named(entity.server, __func__, kind);
}

void *freshet_entity_data(FreshetEntity entity) {
    const Entity *found = entity_of(entity);
    if (found && !found->data)
        MISUSE(entity.server, "the data_bytes of '%s' is 0", found->kind->name);
    return found ? found->data : NULL;
}

FreshetWorld freshet_entity_world(FreshetEntity entity) {
    const Entity *found = entity_of(entity);
    return world_handle(entity.server, found ? found->world : NULL);
}

FreshetPlayer freshet_owner(FreshetEntity entity) {
    const Entity *found = entity_of(entity);
    return (FreshetPlayer){entity.server, found ? found->owner : 0};
}

void freshet_set_owner(FreshetEntity entity, FreshetPlayer player) {
    Entity *owned = ENTITY_TO_CHANGE(entity);
    Player *owner = joined_player(player, __func__);
    if (owned && (owner || !player.id)) entity_set_owner(entity.server, owned, owner);
}

void freshet_set_weight(FreshetEntity entity, double weight) {
    Entity *weighted = ENTITY_TO_CHANGE(entity);
    if (weighted && !(weight >= WEIGHT_MIN && weight <= WEIGHT_MAX))
        MISUSE(entity.server, "%g is outside %g to %g", weight, WEIGHT_MIN, WEIGHT_MAX);
    else if (weighted)
        weighted->weight = (float)weight;
}

static const FreshetField *field_of(Simulation *sim, const Entity *entity, const char *name,
                                    const char *call) {
    if (!entity) return NULL;
    const FreshetField *field =
        entry_named(sim, NAME_TABLE(entity->kind->fields, entity->field_count), name);
    if (!field)
        report_misuse(sim, call, "'%s' has no field '%s'", entity->kind->name,
                      name ? name : "(null)");
    return field;
}

static StoredField *read_field(Entity *entity, const FreshetField *field) {
    size_t index = field - entity->kind->fields;
    transaction_on_read(entity, index);
    return &entity->fields[index];
}

static bool refuse(Simulation *sim, Entity *entity, const FreshetField *field,
                   const Failure *failure, const char *call) {
    report_misuse(sim, call, "%s: %s", entity->kind->name, failure->text);
    if (field->saved) transaction_on_change(sim, entity, field - entity->kind->fields, failure);
    return false;
}

/* A change that starts from the avatar's narrowed copy would lose the rest of what is stored. */
static bool prepare_saved_change(Simulation *sim, Entity *entity, size_t index, Failure *failure) {
    Player *owner = player_with_id(sim, entity->owner);
    const char *name = entity->kind->fields[index].name;
    if (character_awaits_migration(entity, index) &&
        !transaction_has_consulted(&sim->callback.transaction, owner->id, name))
        return fail(failure, "%s: " TEXT_MUST_MIGRATE, name);
    transaction_on_change(sim, entity, index, NULL);
    if (owner) character_on_set(sim, owner, entity, index);
    return true;
}

static bool admit(Simulation *sim, Entity *entity, const FreshetField *field, FreshetValue *value,
                  const char *call) {
    Failure failure;
    arena_clear(&sim->call_arena);
    return (value_conform(field, *value, &sim->call_arena, value, &failure) &&
            (!field->saved ||
             prepare_saved_change(sim, entity, field - entity->kind->fields, &failure))) ||
           refuse(sim, entity, field, &failure, call);
}

bool freshet_set(FreshetEntity entity, const char *field, FreshetValue value) {
    Entity *changed = ENTITY_TO_CHANGE(entity);
    const FreshetField *target = field_of(entity.server, changed, field, __func__);
    if (!target || !admit(entity.server, changed, target, &value, __func__)) return false;
    entity_assign(entity.server, changed, target - changed->kind->fields, value);
    return true;
}

static bool refuse_index(Simulation *sim, Entity *entity, const FreshetField *field, size_t index,
                         const char *call) {
    Failure failure;
    failure_set(&failure, "%s: has no item %zu", field->name, index);
    return refuse(sim, entity, field, &failure, call);
}

bool freshet_set_item(FreshetEntity entity, const char *field, size_t index, FreshetValue item) {
    Simulation *sim = entity.server;
    Entity *changed = ENTITY_TO_CHANGE(entity);
    const FreshetField *target = field_of(sim, changed, field, __func__);
    if (!target) return false;
    FreshetValue list = read_field(changed, target)->value;
    bool removes = item.type == FRESHET_NONE;
    if (list.type != FRESHET_LIST || index >= list.length + (size_t)!removes)
        return refuse_index(sim, changed, target, index, __func__);
    if (index == target->max_length) {
        Failure failure;
        failure_set(&failure, "%s: %zu items is more than %zu", field, index + 1, index);
        return refuse(sim, changed, target, &failure, __func__);
    }
    /* The rest of the list has been checked before. */
    FreshetValue added = freshet_list(&item, !removes);
    if (!admit(sim, changed, target, &added, __func__)) return false;
    entity_assign_item(sim, changed, target - changed->kind->fields, index,
                       removes ? item : added.as.items[0]);
    return true;
}

bool freshet_remove_item(FreshetEntity entity, const char *field, size_t index) {
    Simulation *sim = entity.server;
    Entity *changed = ENTITY_TO_CHANGE(entity);
    const FreshetField *target = field_of(sim, changed, field, __func__);
    if (!target) return false;
    FreshetValue list = read_field(changed, target)->value, rest = freshet_list(NULL, 0);
    if (list.type != FRESHET_LIST || index >= list.length)
        return refuse_index(sim, changed, target, index, __func__);
    if (!admit(sim, changed, target, &rest, __func__)) return false;
    FreshetValue *items = arena_allocate(&sim->call_arena, list.length, sizeof *items);
    for (size_t i = 0; i + 1 < list.length; i++) items[i] = list.as.items[i + (i >= index)];
    entity_assign(sim, changed, target - changed->kind->fields,
                  freshet_list(items, list.length - 1));
    return true;
}

FreshetValue freshet_get(FreshetEntity entity, const char *field) {
    Entity *found = entity_of(entity);
    const FreshetField *target = field_of(entity.server, found, field, __func__);
    if (!target) return freshet_none();
    StoredField *stored = read_field(found, target);
    stored->is_lent = true;
    return stored->value;
}

FreshetValue freshet_get_item(FreshetEntity entity, const char *field, size_t index) {
    Entity *found = entity_of(entity);
    const FreshetField *target = field_of(entity.server, found, field, __func__);
    if (!target) return freshet_none();
    FreshetValue list = read_field(found, target)->value;
    if (list.type != FRESHET_LIST) MISUSE(entity.server, "'%s' is not a list", field);
    bool exists = list.type == FRESHET_LIST && index < list.length;
    return exists ? value_copy(&entity.server->callback.arena, list.as.items[index])
                  : freshet_none();
}
