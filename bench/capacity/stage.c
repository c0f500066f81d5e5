/* The default game with a few more flags, for the rows that the stock server cannot set up. */
#include "bench/process/commands.h"

#include "bench/swarm/swarm.h"
#include "server/games/nanommo/nanommo.h"

#include <string.h>

static int64_t idle_count;
static bool piles_up, filters;

static const FreshetFlag FLAGS[] = {
    {"idle", "characters that stand at spawn points and never change (0)", .integer = &idle_count,
     .min = 0, .max = 1e6},
    {"pile", "players named " LATECOMER_PREFIX "... all start in the world's middle",
     .on = &piles_up},
    {"can-see", "a can_see hides what has no owner", .on = &filters},
    {0}};

static void spawn_idlers(FreshetServer *server) {
    FreshetWorld world = freshet_home(server);
    for (int64_t i = 0; i < idle_count; i++)
        freshet_spawn(world, nanommo.kinds[0].name, freshet_spawn_point(world));
}

static void join(FreshetPlayer player) {
    FreshetPoint size = freshet_world_size(freshet_player_world(player));
    if (piles_up &&
        !strncmp(freshet_player_name(player), LATECOMER_PREFIX, strlen(LATECOMER_PREFIX)))
        freshet_spawn_avatar(player, nanommo.kinds[0].name, (FreshetPoint){size.x / 2, size.y / 2});
    else
        nanommo.on_join(player);
}

static bool has_owner(FreshetPlayer viewer, FreshetEntity entity) {
    (void)viewer;
    return freshet_owner(entity).id;
}

int stage_command(int argc, char **argv) {
    static char program[] = "freshet-bench stage";
    FreshetGame game = nanommo;
    game.flags = FLAGS;
    game.on_start = spawn_idlers;
    game.on_join = join;
    /* The game must be whole before its flags are read. */
    for (int i = 1; i < argc; i++)
        if (!strcmp(argv[i], "--can-see")) game.can_see = has_owner;
    argv[0] = program;
    return freshet_main(argc, argv, &game);
}
