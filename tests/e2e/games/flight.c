/* Pilots in metres, at 240 ticks a second, in a world whose middle is at 0. "fly" goes to a point,
 * "roll" banks about x, and "drop" lets go of a crate, which falls to the world's floor.
 * "land" leads to the zone "valley", which has other measures. */
#include <freshet/game.h>

#include <math.h>
#include <string.h>

#define GRAVITY                                                                                    \
    { 0, 0, -100 }

static void join(FreshetPlayer player) {
    FreshetEntity pilot =
        freshet_spawn_avatar(player, "pilot", freshet_spawn_point(freshet_home(player.server)));
    freshet_set(pilot, "name", freshet_string(freshet_player_name(player)));
}

static void fly(FreshetPlayer player, FreshetValue to) {
    freshet_walk_to(freshet_avatar(player), freshet_to_point(to), 0);
}

static void roll(FreshetPlayer player, FreshetValue radians) {
    double half = radians.as.number / 2;
    freshet_rotate(freshet_avatar(player), (FreshetRotation){.x = sin(half), .w = cos(half)});
}

static void drop(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    FreshetEntity crate = freshet_spawn(freshet_player_world(player), "crate",
                                        freshet_position(freshet_avatar(player)));
    freshet_launch(crate, (FreshetPoint){0, 0, 10}, (FreshetPoint)GRAVITY);
}

static void land(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    freshet_transfer(player, &(FreshetTransferOptions){.zone = "valley",
                                                       .at = &(FreshetPoint){-90.5, 2, -70.25}});
}

static const FreshetField point[] = {{.name = "x", .type = FRESHET_NUMBER},
                                     {.name = "y", .type = FRESHET_NUMBER},
                                     {.name = "z", .type = FRESHET_NUMBER, .optional = true},
                                     {0}};

static const FreshetField pilot[] = {
    {.name = "name", .type = FRESHET_STRING, .role = FRESHET_ROLE_LABEL}, {0}};

static FreshetGame game = {
    .id = "flight",
    .kinds = FRESHET_KINDS(
        {.name = "pilot", .fields = pilot, .speed = 60, .radius = 0.5, .saved_position = true},
        {.name = "crate", .radius = 0.3}),
    .commands = FRESHET_COMMANDS(
        {.name = "fly",
         .args = {.type = FRESHET_STRUCT, .members = point, .role = FRESHET_ROLE_WALK},
         .run = fly},
        {.name = "roll", .args = {.type = FRESHET_NUMBER}, .run = roll},
        {.name = "drop", .run = drop}, {.name = "land", .run = land}),
    .tick_rate = 240,
    .axes = 3,
    .resolution = 64,
    .gravity = GRAVITY,
    .rotation = true,
    .world_origin = {-20, -20, -10},
    .world_size = 40,
    .world_depth = 30,
    .spawn = "-3,-2,5",
    .on_join = join,
};

int main(int argc, char **argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "valley") != 0) continue;
        game.tick_rate = 10;
        game.resolution = 4;
        game.world_origin = (FreshetPoint){-100, 0, -80};
    }
    return freshet_main(argc, argv, &game);
}
