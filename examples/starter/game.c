/* Coins: click to walk, and reach the coins before the others do. */
#include <freshet/game.h>
#include <stdio.h>

static FreshetPoint anywhere(FreshetWorld world) {
    FreshetPoint size = freshet_world_size(world);
    return (FreshetPoint){freshet_random(world) * size.x, freshet_random(world) * size.y};
}

static void start(FreshetServer *server) {
    FreshetWorld world = freshet_home(server);
    for (int i = 0; i < 30; i++) freshet_spawn(world, "coin", anywhere(world));
}

static void join(FreshetPlayer player) {
    freshet_spawn_avatar(player, "hero", anywhere(freshet_player_world(player)));
}

static void walk(FreshetPlayer player, FreshetValue to) {
    freshet_walk_to(freshet_avatar(player), freshet_to_point(to), 0);
}

static void score(FreshetPlayer player) {
    FreshetEntity hero = freshet_avatar(player);
    int coins = (int)freshet_get(hero, "coins").as.integer + 1;
    char label[160];
    snprintf(label, sizeof label, "%s: %d", freshet_player_name(player), coins);
    freshet_set(hero, "coins", freshet_int(coins));
    freshet_set(hero, "label", freshet_string(label));
}

static void tick(FreshetWorld world) {
    for (size_t i = 0; i < freshet_player_count(world); i++) {
        FreshetPlayer player = freshet_player_at(world, i);
        FreshetEntity coin;
        if (freshet_nearby(world, freshet_position(freshet_avatar(player)), 24, "coin", &coin, 1)) {
            freshet_teleport(coin, anywhere(world));
            score(player);
        }
    }
}

static const FreshetField hero[] = {
    {.name = "label", .type = FRESHET_STRING, .max_length = 160, .role = FRESHET_ROLE_LABEL},
    {.name = "coins", .type = FRESHET_INT},
    {0}};

static const FreshetField point[] = {
    {.name = "x", .type = FRESHET_NUMBER}, {.name = "y", .type = FRESHET_NUMBER}, {0}};

static const FreshetGame game = {
    .id = "coins",
    .world_size = 1000,
    .kinds = FRESHET_KINDS({.name = "hero", .fields = hero, .speed = 200},
                           {.name = "coin", .radius = 8}),
    .commands = FRESHET_COMMANDS({
        .name = "walk",
        .args = {.type = FRESHET_STRUCT, .members = point, .role = FRESHET_ROLE_WALK},
        .run = walk,
    }),
    .on_start = start,
    .on_join = join,
    .on_tick = tick,
};

int main(int argc, char **argv) {
    return freshet_main(argc, argv, &game);
}
