#include "arena.h"

#include "geometry.h"

enum {
    SPAWN_CANDIDATES = 6
};

static double room_around(FreshetWorld world, FreshetPoint point) {
    FreshetEntity nearest;
    return freshet_nearby(world, point, RAIL_RANGE, "fighter", &nearest, 1)
               ? distance_between(point, freshet_position(nearest))
               : RAIL_RANGE;
}

static FreshetPoint quiet_place(FreshetWorld world) {
    FreshetPoint best = map_random_floor(match_map(world), world);
    for (int i = 1; i < SPAWN_CANDIDATES; i++) {
        FreshetPoint other = map_random_floor(match_map(world), world);
        if (room_around(world, other) > room_around(world, best)) best = other;
    }
    return best;
}

void fighter_spawn(FreshetPlayer player) {
    FreshetEntity fighter =
        freshet_spawn_avatar(player, "fighter", quiet_place(freshet_player_world(player)));
    freshet_set(fighter, "health", freshet_int(FIGHTER_HEALTH));
}

void fighter_steer(FreshetEntity fighter, FreshetValue input) {
    FreshetPoint direction = freshet_to_point(input);
    Body body = physics_step(match_map(freshet_entity_world(fighter)), freshet_position(fighter),
                             direction);
    freshet_place(fighter, body.position, body.velocity);

    /* The stock clients know only x and y, so they look where they go. */
    int64_t aim = freshet_member(input, "aim").as.integer;
    if (aim)
        freshet_face(fighter, (double)aim * TURN_RADIANS / AIM_STEPS);
    else if (direction.x != 0 || direction.y != 0)
        freshet_face(fighter, atan2(direction.y, direction.x));
}

static void respawn(FreshetWorld world, const FreshetTimerOptions *timer) {
    (void)world;
    fighter_spawn(timer->player);
}

void fighter_die(FreshetEntity fighter, FreshetEntity killer) {
    FreshetPlayer player = freshet_owner(fighter);
    freshet_remove(fighter);
    /* can_see is not asked about what a player follows, so a killer must not be able to hide. */
    stealth_reveal(killer, RESPAWN_MS);
    freshet_follow(player, killer);
    freshet_timer_start(freshet_player_world(player),
                        &(FreshetTimerOptions){.after_seconds = SECONDS_IN(RESPAWN_MS),
                                               .run = respawn,
                                               .player = player});
}
