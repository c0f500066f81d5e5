#include "arena.h"

#include "geometry.h"

static void shoot_nearest(FreshetWorld world, const FreshetTimerOptions *timer) {
    FreshetPoint from = freshet_position(timer->entity);
    FreshetEntity near[MATCH_SIZE_MAX];
    size_t count =
        freshet_nearby(world, from, DRONE_SIGHT_DISTANCE, "fighter", near, MATCH_SIZE_MAX);
    for (size_t i = 0; i < count; i++) {
        FreshetPoint to = freshet_position(near[i]);
        double radians = radians_toward(from, to), length = distance_between(from, to);
        if (stealth_is_hidden(near[i]) ||
            map_clear_distance(match_map(world), from, radians, length) < length)
            continue;
        bolt_launch(timer->entity, radians);
        return;
    }
}

void drone_spawn(FreshetWorld world) {
    FreshetEntity drone = freshet_spawn(world, "drone", map_random_floor(match_map(world), world));
    freshet_set(drone, "health", freshet_int(DRONE_HEALTH));
    drone_patrol(drone);
    freshet_timer_start(
        world, &(FreshetTimerOptions){.after_seconds = 1 + freshet_random(world), /* No volleys. */
                                      .every_seconds = SECONDS_IN(DRONE_COOLDOWN_MS),
                                      .run = shoot_nearest,
                                      .entity = drone});
}

void drone_patrol(FreshetEntity drone) {
    FreshetWorld world = freshet_entity_world(drone);
    const Map *map = match_map(world);
    Route route = route_find(map, freshet_position(drone), map_random_floor(map, world));
    freshet_walk_path(drone, route.corners, route.count, 0);
}

static void replace(FreshetWorld world, const FreshetTimerOptions *timer) {
    (void)timer;
    drone_spawn(world);
}

void drone_die(FreshetEntity drone) {
    FreshetWorld world = freshet_entity_world(drone);
    items_drop(world, freshet_position(drone));
    freshet_remove(drone);
    freshet_timer_start(world, &(FreshetTimerOptions){.after_seconds = SECONDS_IN(DRONE_RESPAWN_MS),
                                                      .run = replace});
}
