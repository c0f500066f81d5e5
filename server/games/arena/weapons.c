#include "arena.h"

#include "geometry.h"

/* A network bunches evenly spaced shots, so one may come this early. The next then waits longer. */
enum {
    EARLY_MS_MAX = 250
};

void bolt_launch(FreshetEntity shooter, double radians) {
    FreshetWorld world = freshet_entity_world(shooter);
    FreshetPoint from = freshet_position(shooter);
    double length = map_clear_distance(match_map(world), from, radians, BOLT_RANGE);
    stealth_reveal(shooter, REVEAL_MS);

    FreshetEntity bolt = freshet_spawn(world, "bolt", from);
    freshet_set_owner(bolt, freshet_owner(shooter));
    freshet_walk_to(bolt, point_along(from, radians, length), 0);
    *(Attacker *)freshet_entity_data(bolt) = (Attacker){shooter, freshet_owner(shooter)};
}

/* Nobody is hurt by their own side, and all drones are one side. */
static FreshetEntity touched(FreshetEntity bolt, const char *kind) {
    FreshetEntity near[2];
    size_t count = freshet_nearby(freshet_entity_world(bolt), freshet_position(bolt),
                                  BODY_RADIUS + BOLT_RADIUS, kind, near, 2);
    for (size_t i = 0; i < count; i++)
        if (freshet_owner(near[i]).id != freshet_owner(bolt).id) return near[i];
    return (FreshetEntity){0};
}

void bolt_collide(FreshetEntity bolt) {
    FreshetEntity target = touched(bolt, "fighter");
    if (!target.id) target = touched(bolt, "drone");
    if (!target.id) return;
    damage_deal(*(const Attacker *)freshet_entity_data(bolt), target, BOLT_DAMAGE);
    freshet_remove(bolt);
}

static bool take_shot(uint64_t *ready_at, uint64_t now, int cooldown_ms) {
    if (now + TICKS_IN(EARLY_MS_MAX) < *ready_at) return false;
    *ready_at = (now > *ready_at ? now : *ready_at) + TICKS_IN(cooldown_ms);
    return true;
}

void weapons_fire_bolt(FreshetPlayer player, FreshetValue radians) {
    FreshetEntity shooter = freshet_avatar(player);
    Fighter *state = freshet_entity_data(shooter);
    if (state && take_shot(&state->bolt_ready_at, freshet_tick(player.server), BOLT_COOLDOWN_MS))
        bolt_launch(shooter, radians.as.number);
}

typedef struct Beam {
    FreshetPoint from;
    double radians, length;
    FreshetEntity target;
} Beam;

static Beam trace_beam(FreshetPlayer player, double radians) {
    FreshetWorld world = freshet_player_world(player);
    FreshetPoint from = freshet_position(freshet_avatar(player));
    Beam beam = {from, radians,
                 .length = map_clear_distance(match_map(world), from, radians, RAIL_RANGE)};
    for (size_t i = 0; i < freshet_entity_count(world); i++) {
        FreshetEntity entity = freshet_entity_at(world, i);
        bool is_enemy = (freshet_is(entity, "fighter") || freshet_is(entity, "drone")) &&
                        freshet_owner(entity).id != player.id;
        FreshetPoint seen;
        if (!is_enemy || !freshet_seen_at(player, entity, &seen)) continue;
        double length = ray_to_circle(from, radians, seen, BODY_RADIUS + RAIL_RADIUS);
        if (length < beam.length) beam = (Beam){from, radians, length, entity};
    }
    return beam;
}

void weapons_fire_rail(FreshetPlayer player, FreshetValue radians) {
    FreshetEntity shooter = freshet_avatar(player);
    Fighter *state = freshet_entity_data(shooter);
    if (!state) return; /* It died while the command was on its way. */
    if (!take_shot(&state->rail_ready_at, freshet_tick(player.server), RAIL_COOLDOWN_MS)) {
        freshet_reject(player, "The rail is still charging");
        return;
    }
    Beam beam = trace_beam(player, radians.as.number);
    FreshetPoint end = point_along(beam.from, beam.radians, beam.length);
    stealth_reveal(shooter, REVEAL_MS);
    freshet_send_to_viewers(shooter, "beam",
                            FRESHET_STRUCT_OF(freshet_reference(shooter.id), freshet_number(end.x),
                                              freshet_number(end.y)));
    if (beam.target.id) damage_deal((Attacker){shooter, player}, beam.target, RAIL_DAMAGE);
}
