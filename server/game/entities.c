#include "server/game/simulation.h"

void entity_assign(Simulation *sim, Entity *entity, size_t field, FreshetValue conformed) {
    callback_retire(sim, free, entity_set_field(entity, field, conformed, sim->universe.tick));
}

void entity_set_owner(Simulation *sim, Entity *entity, Player *player) {
    Player *previous = player_with_id(sim, entity->owner);
    if (previous && previous != player) character_disembody(sim, previous, entity);
    if (previous) ids_remove(&previous->view.owned, entity->id);
    world_set_owner(entity, player ? player->id : 0);
    if (player) ARRAY_PUSH(player->view.owned, entity->id);
    if (player && player->view.followed == entity->id && player->view.world == entity->world)
        character_embody(sim, player, entity);
}

void entity_remove(Simulation *sim, Entity *entity) {
    entity_set_owner(sim, entity, NULL);
    timers_cancel_all(&sim->timers, &entity->timers);
    for (size_t i = 0; i < entity->field_count; i++)
        callback_retire(sim, free, entity_take_lent(entity, i));
    callback_retire(sim, free, entity->data);
    entity->data = NULL;
    world_remove(entity);
}
