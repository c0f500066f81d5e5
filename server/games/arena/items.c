#include "arena.h"

#include <string.h>

enum {
    DROP_LIFETIME_SECONDS = 20
};

static const char *heal(FreshetEntity fighter) {
    int64_t health = freshet_get(fighter, "health").as.integer;
    if (health == FIGHTER_HEALTH) return "You are at full health";
    health += MEDKIT_HEALTH;
    freshet_set(fighter, "health", freshet_int(health < FIGHTER_HEALTH ? health : FIGHTER_HEALTH));
    return NULL;
}

static const char *cloak(FreshetEntity fighter) {
    stealth_cloak(fighter);
    return NULL;
}

static const char *burst(FreshetEntity fighter) {
    for (int i = 0; i < NOVA_BOLTS; i++) bolt_launch(fighter, i * TURN_RADIANS / NOVA_BOLTS);
    return NULL;
}

static const struct {
    const char *name;
    const char *(*apply)(FreshetEntity fighter); /* Returns NULL, or why it would be wasted. */
} ITEMS[ITEM_SORTS] = {{"medkit", heal}, {"cloak", cloak}, {"nova", burst}};

static FreshetEntity spawn_pickup(FreshetWorld world, FreshetPoint at) {
    FreshetEntity pickup = freshet_spawn(world, "pickup", at);
    size_t sort = (size_t)(freshet_random(world) * ITEM_SORTS);
    freshet_set(pickup, "item", freshet_string(ITEMS[sort].name));
    return pickup;
}

static void scatter_one(FreshetWorld world) {
    spawn_pickup(world, map_random_floor(match_map(world), world));
}

static void restock(FreshetWorld world, const FreshetTimerOptions *timer) {
    (void)timer;
    size_t count = 0;
    for (size_t i = 0; i < freshet_entity_count(world); i++)
        count += freshet_is(freshet_entity_at(world, i), "pickup");
    if (count < PICKUPS_MAX) scatter_one(world);
}

void items_start(FreshetWorld world) {
    for (int i = 0; i < PICKUPS_MAX; i++) scatter_one(world);
    freshet_timer_start(
        world,
        &(FreshetTimerOptions){.every_seconds = SECONDS_IN(PICKUP_INTERVAL_MS), .run = restock});
}

static void expire(FreshetWorld world, const FreshetTimerOptions *timer) {
    (void)world;
    freshet_remove(timer->entity);
}

void items_drop(FreshetWorld world, FreshetPoint at) {
    freshet_timer_start(world, &(FreshetTimerOptions){.after_seconds = DROP_LIFETIME_SECONDS,
                                                      .run = expire,
                                                      .entity = spawn_pickup(world, at)});
}

typedef struct Stack {
    size_t index; /* The inventory's length, for an item that is not in it. */
    int64_t count;
} Stack;

static Stack find_stack(FreshetEntity fighter, FreshetValue name) {
    FreshetValue stacks = freshet_get(fighter, "inventory");
    for (size_t i = 0; i < stacks.length; i++)
        if (!strcmp(freshet_member(stacks.as.items[i], "item").as.string, name.as.string))
            return (Stack){i, freshet_member(stacks.as.items[i], "count").as.integer};
    return (Stack){.index = stacks.length};
}

/* False if that would leave more than a stack. */
static bool change_count(FreshetEntity fighter, FreshetValue name, int64_t change) {
    Stack stack = find_stack(fighter, name);
    int64_t count = stack.count + change;
    return count <= STACK_MAX &&
           freshet_set_item(fighter, "inventory", stack.index,
                            count ? FRESHET_STRUCT_OF(name, freshet_int(count)) : freshet_none());
}

void items_collect(FreshetEntity fighter) {
    FreshetEntity pickup;
    if (!freshet_nearby(freshet_entity_world(fighter), freshet_position(fighter),
                        BODY_RADIUS + PICKUP_RADIUS, "pickup", &pickup, 1) ||
        !change_count(fighter, freshet_get(pickup, "item"), 1))
        return;
    stealth_reveal(fighter, REVEAL_MS); /* Everybody sees the pickup go. */
    freshet_remove(pickup);
}

/* Returns NULL, or why it did nothing. */
static const char *apply(FreshetEntity fighter, FreshetValue name) {
    for (size_t i = 0; i < ITEM_SORTS; i++) {
        if (strcmp(ITEMS[i].name, name.as.string) != 0 || !find_stack(fighter, name).count)
            continue;
        if (scoreboard_is_final(freshet_entity_world(fighter))) return "The round is over";
        return ITEMS[i].apply(fighter);
    }
    return "You have no such item";
}

void items_use(FreshetPlayer player, FreshetValue name) {
    FreshetEntity fighter = freshet_avatar(player);
    const char *refusal = apply(fighter, name);
    if (refusal) {
        freshet_reject(player, refusal);
        return;
    }
    change_count(fighter, name, -1);
    /* Viewers are those who pass can_see, so this gives no hidden fighter away. */
    freshet_send_to_viewers(fighter, "used",
                            FRESHET_STRUCT_OF(freshet_reference(fighter.id), name));
}
