#include "bolt.h"

#include "damage.h"
#include "geometry.h"
#include "match.h"
#include "stealth.h"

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
