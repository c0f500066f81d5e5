/* The public calls on a player's saved data, with or without an avatar. */
#include "server/api/handles.h"

#include "protocol/values/value.h"

#include <string.h>

/* Where a saved field is just now: in an entity, or else in the account's record. */
typedef struct Place {
    Player *player;
    const FreshetField *field;
    FreshetEntity entity;
} Place;

static bool find(FreshetPlayer handle, const char *name, Place *place, const char *call) {
    Simulation *sim = handle.server;
    *place = (Place){.player = account_holder_of(handle)};
    if (!place->player) return false;
    if (!name) name = "(null)";
    if ((place->field = field_named(sim->player_fields, name))) return true;
    const Character *character = &place->player->character;
    for (size_t i = 0; i < character->embodiments.count; i++) {
        const Entity *entity = character->embodiments.items[i]->entity;
        place->field = field_named(entity->kind->fields, name);
        if (!place->field || !character_saves(entity, place->field - entity->kind->fields))
            continue;
        place->entity = entity_handle(sim, entity);
        return true;
    }
    for (size_t i = 0; i < sim->schema->kind_count; i++) {
        place->field = field_named(sim->schema->game.kinds[i].fields, name);
        if (place->field && place->field->saved) return true;
    }
    report_misuse(sim, call, "'%s' is neither a player field nor a saved one", name);
    return false;
}

FreshetValue freshet_player_get(FreshetPlayer player, const char *field) {
    Place place;
    if (!find(player, field, &place, __func__)) return freshet_none();
    return place.entity.id ? freshet_get(place.entity, field)
                           : player_field_get(player.server, place.player, place.field);
}

/* Even a stale handle is a refusal, or a trade with somebody who has left would be half made. */
static bool find_to_change(FreshetPlayer handle, const char *name, Place *place, const char *call) {
    Simulation *sim = handle.server;
    if (!to_change(sim, sim, call)) return false;
    if (find(handle, name, place, call)) return true;
    transaction_on_refusal(
        sim, place->player ? &sim->last_misuse
                           : &(Failure){"the player has left; freshet_request reaches an account"});
    return false;
}

static bool refuse(Simulation *sim, const Failure *failure, const char *call) {
    report_misuse(sim, call, "%s", failure->text);
    transaction_on_refusal(sim, failure);
    return false;
}

static bool set(Simulation *sim, const Place *place, FreshetValue value, const char *call) {
    if (place->entity.id) return freshet_set(place->entity, place->field->name, value);
    Failure failure;
    callback_begin(sim);
    bool ok = player_field_set(sim, place->player, place->field, value, &failure) ||
              refuse(sim, &failure, call);
    callback_end(sim);
    return ok;
}

bool freshet_player_set(FreshetPlayer player, const char *field, FreshetValue value) {
    Place place;
    return find_to_change(player, field, &place, __func__) &&
           set(player.server, &place, value, __func__);
}

bool freshet_player_set_item(FreshetPlayer player, const char *field, size_t index,
                             FreshetValue item) {
    Simulation *sim = player.server;
    Place place;
    if (!find_to_change(player, field, &place, __func__)) return false;
    FreshetValue list = place.entity.id ? freshet_get(place.entity, field)
                                        : player_field_peek(sim, place.player, place.field);
    bool removes = item.type == FRESHET_NONE;
    if (list.type != FRESHET_LIST || index >= list.length + (size_t)!removes) {
        Failure failure;
        failure_set(&failure, "%s: has no item %zu", field, index);
        return refuse(sim, &failure, __func__);
    }
    FreshetValue *items = allocate(list.length + 1, sizeof *items);
    size_t count = 0;
    for (size_t i = 0; i < MAX(list.length, index + 1); i++)
        if (i != index || !removes) items[count++] = i == index ? item : list.as.items[i];
    bool ok = set(sim, &place, freshet_list(items, count), __func__);
    free(items);
    return ok;
}
