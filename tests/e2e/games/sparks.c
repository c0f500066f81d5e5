/* The command "strike N" is answered with N sparks, which expire, and then a reliable "struck". */
#include <freshet/game.h>

static void join(FreshetPlayer player) {
    FreshetEntity smith =
        freshet_spawn_avatar(player, "smith", freshet_spawn_point(freshet_home(player.server)));
    freshet_set(smith, "name", freshet_string(freshet_player_name(player)));
}

static void strike(FreshetPlayer player, FreshetValue count) {
    FreshetWorld world = freshet_player_world(player);
    for (int64_t i = 0; i < count.as.integer; i++)
        freshet_send_to_world(world, "spark",
                              FRESHET_STRUCT_OF(freshet_int(i), freshet_bytes("hot", 3)));
    freshet_send_to_world(world, "struck", count);
}

static const FreshetField spark[] = {
    {.name = "number", .type = FRESHET_INT}, {.name = "heat", .type = FRESHET_BYTES}, {0}};

static const FreshetGame game = {
    .id = "sparks",
    .kinds =
        FRESHET_KINDS({.name = "smith",
                       .fields = FRESHET_FIELDS(
                           {.name = "name", .type = FRESHET_STRING, .role = FRESHET_ROLE_LABEL})}),
    .commands = FRESHET_COMMANDS(
        {.name = "strike", .args = {.type = FRESHET_INT, .max = 100}, .run = strike}),
    .events = FRESHET_FIELDS(
        {.name = "struck", .type = FRESHET_INT},
        {.name = "spark", .type = FRESHET_STRUCT, .members = spark, .expires_ms = 30000}),
    .on_join = join,
};

int main(int argc, char **argv) {
    return freshet_main(argc, argv, &game);
}
