#include "arena.h"

static void destroy(Attacker attacker, FreshetEntity target) {
    FreshetPoint at = freshet_position(target);
    freshet_send_to_viewers(target, "blast",
                            FRESHET_STRUCT_OF(freshet_number(at.x), freshet_number(at.y)));
    if (freshet_is(target, "drone")) {
        drone_die(target);
        return;
    }
    scoreboard_count_kill(attacker.player, freshet_owner(target));
    fighter_die(target, attacker.body);
}

void damage_deal(Attacker attacker, FreshetEntity target, int damage) {
    if (scoreboard_is_final(freshet_entity_world(target))) return;
    stealth_reveal(target, REVEAL_MS);
    freshet_send(attacker.player, "hit",
                 FRESHET_STRUCT_OF(freshet_reference(target.id), freshet_int(damage)));
    int64_t health = freshet_get(target, "health").as.integer - damage;
    if (health > 0)
        freshet_set(target, "health", freshet_int(health));
    else
        destroy(attacker, target);
}
