#include "arena.h"

#include "geometry.h"

void stealth_update(FreshetEntity fighter) {
    Fighter *state = freshet_entity_data(fighter);
    uint64_t now = freshet_tick(fighter.server);
    Tile tile = map_tile_at(match_map(freshet_entity_world(fighter)), freshet_position(fighter));
    bool hidden = now >= state->revealed_until && (tile == TILE_BUSH || now < state->cloaked_until);
    if (hidden != state->hidden) freshet_set(fighter, "hidden", freshet_bool(hidden));
    state->hidden = hidden;
}

void stealth_cloak(FreshetEntity fighter) {
    Fighter *state = freshet_entity_data(fighter);
    uint64_t now = freshet_tick(fighter.server);
    if (state->cloaked_until < now) state->cloaked_until = now;
    state->cloaked_until += TICKS_IN(CLOAK_MS);
}

void stealth_reveal(FreshetEntity entity, int duration_ms) {
    if (!freshet_is(entity, "fighter")) return;
    Fighter *state = freshet_entity_data(entity);
    uint64_t until = freshet_tick(entity.server) + TICKS_IN(duration_ms);
    if (until > state->revealed_until) state->revealed_until = until;
    stealth_update(entity);
}

bool stealth_is_hidden(FreshetEntity entity) {
    return freshet_is(entity, "fighter") && ((const Fighter *)freshet_entity_data(entity))->hidden;
}

bool stealth_can_see(FreshetPlayer player, FreshetEntity entity) {
    if (!stealth_is_hidden(entity)) return true;
    FreshetEntity viewer = freshet_avatar(player);
    return viewer.id &&
           distance_between(freshet_position(viewer), freshet_position(entity)) <= NOTICE_DISTANCE;
}
