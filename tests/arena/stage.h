/* arena in virtual time, on a map that the test draws. */
#pragma once

#include "server/games/arena/arena.h"
#include "server/games/arena/geometry.h"

#include "bench/link/catalog.h"
#include "tests/helpers/scenario.h"

#include <string.h>

#define FRAME ticks_duration(1, TICKS_PER_SECOND)

static inline Scenario *stage_start(const char *link, uint64_t seed) {
    arena_settings.drones = 0;
    return scenario_start(&(ScenarioOptions){
        .seed = seed, .game = &arena_game, .link = link_catalog_find(link)->options});
}

static inline void stage_stop(Scenario *run) {
    assert_text(scenario_take_misuse(run), "");
    scenario_stop(run);
}

static inline FreshetWorld world_of(const Guest *guest) {
    return freshet_player_world(guest_player(guest));
}

static inline Match *match_of(const Guest *guest) {
    return freshet_world_data(world_of(guest));
}

static inline void put(Guest *guest, FreshetPoint at) {
    freshet_teleport(guest_avatar(guest), at);
}

static inline FreshetEntity first_of_kind(FreshetWorld world, const char *kind) {
    FreshetEntity found = {0};
    freshet_nearby(world, AT(0, 0), 2 * MAP_UNITS, kind, &found, 1);
    return found;
}

/* Leaves only the outer wall. The pickups go out of reach, so that no new ones come. */
static inline void clear_map(Guest *guest) {
    for (int row = 1; row < MAP_TILES - 1; row++)
        memset(&match_of(guest)->map.tiles[row][1], TILE_FLOOR, MAP_TILES - 2);
    for (size_t i = 0; i < freshet_entity_count(world_of(guest)); i++) {
        FreshetEntity entity = freshet_entity_at(world_of(guest), i);
        if (freshet_is(entity, "pickup")) freshet_teleport(entity, AT(MAP_UNITS, MAP_UNITS));
    }
}

static inline Guest *enter_at(Scenario *run, const char *name, FreshetPoint at) {
    Guest *guest = scenario_join(run, name);
    clear_map(guest);
    freshet_set(guest_avatar(guest), "inventory", freshet_list(NULL, 0));
    put(guest, at);
    scenario_rest(run, SECONDS(1));
    return guest;
}

static inline void shoot(Guest *guest, const char *weapon, double radians) {
    guest_send(guest, weapon, formatted("%f", radians));
}

static inline int64_t health_of(FreshetEntity entity) {
    return freshet_get(entity, "health").as.integer;
}

static inline void give(Guest *guest, const char *item) {
    FreshetEntity pickup =
        freshet_spawn(world_of(guest), "pickup", freshet_position(guest_avatar(guest)));
    freshet_set(pickup, "item", freshet_string(item));
    scenario_rest(guest->run, MILLIS(200));
}

/* The newest of the game's events with this name, or none. */
static inline FreshetValue last_heard(const Guest *guest, const char *event) {
    for (size_t i = guest->heard.count; i--;)
        if (!strcmp(guest->heard.items[i].name, event)) return guest->heard.items[i].value;
    return freshet_none();
}
