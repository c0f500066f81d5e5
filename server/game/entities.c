#include "server/game/simulation.h"

static void retire_lent(Simulation *sim) {
    while (sim->lent.count) callback_retire(sim, free, sim->lent.items[--sim->lent.count]);
}

void entity_assign(Simulation *sim, Entity *entity, size_t field, FreshetValue conformed) {
    transaction_before_replacing(sim, entity, field);
    entity_set_field(entity, field, conformed, sim->universe.tick, &sim->lent);
    retire_lent(sim);
}

void entity_assign_item(Simulation *sim, Entity *entity, size_t field, size_t index,
                        FreshetValue conformed) {
    transaction_before_setting_item(sim, entity, field, index);
    entity_set_item(entity, field, index, conformed, sim->universe.tick, &sim->lent);
    retire_lent(sim);
}

static void take_from_owner(Simulation *sim, Entity *entity, const Player *next_owner) {
    Player *owner = player_with_id(sim, entity->owner);
    if (!owner) return;
    if (owner != next_owner) character_disembody(sim, owner, entity);
    Ids *owned = &owner->view.owned;
    Entity *last = handles_find(&sim->universe.entities, owned->items[owned->count - 1]);
    last->index_in_owned = entity->index_in_owned;
    ARRAY_SWAP_REMOVE(*owned, entity->index_in_owned);
    ARRAY_TRIM(*owned, 16);
}

void entity_set_owner(Simulation *sim, Entity *entity, Player *player) {
    take_from_owner(sim, entity, player);
    world_set_owner(entity, player ? player->id : 0);
    if (player) {
        entity->index_in_owned = (uint32_t)player->view.owned.count;
        ARRAY_PUSH(player->view.owned, entity->id);
    }
    if (player && player->view.followed == entity->id && player->view.world == entity->world)
        character_embody(sim, player, entity);
}

void entity_remove(Simulation *sim, Entity *entity) {
    world_prefetch_removals(entity);
    take_from_owner(sim, entity, NULL);
    timers_cancel_all(&sim->timers, &entity->timers);
    for (size_t i = 0; i < entity->field_count; i++) {
        transaction_before_replacing(sim, entity, i);
        stored_field_free(&entity->fields[i], sim->universe.tick, &sim->lent);
    }
    retire_lent(sim);
    callback_retire(sim, free, entity->data);
    entity->data = NULL;
    world_remove(entity);
}
