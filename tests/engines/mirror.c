/* A game for bindings: it answers with what it was sent, and its runners can be predicted. */
#include <freshet/game.h>

enum {
    CROWD = 20
};

static void start(FreshetServer *server) {
    for (int i = 0; i < CROWD; i++)
        freshet_spawn(freshet_home(server), "runner", (FreshetPoint){500, 500 + i});
}

static void join(FreshetPlayer player) {
    freshet_set(freshet_spawn_avatar(player, "runner", (FreshetPoint){500, 500}), "size",
                freshet_number(1.75));
}

/* Each tick moves an avatar by its input, and counts a stride if it did. */
static void tick(FreshetWorld world) {
    for (size_t i = 0; i < freshet_player_count(world); i++) {
        FreshetPlayer player = freshet_player_at(world, i);
        FreshetEntity avatar = freshet_avatar(player);
        double step = freshet_member(freshet_input(player), "step").as.number;
        FreshetPoint at = freshet_position(avatar);
        freshet_place(avatar, (FreshetPoint){at.x + step, at.y}, (FreshetPoint){0});
        int64_t strides = freshet_get(avatar, "strides").as.integer;
        freshet_set(avatar, "strides", freshet_int(strides + (step != 0)));
        freshet_send(player, "tock", freshet_int(strides));
    }
}

static void echo(FreshetPlayer player, FreshetValue args) {
    freshet_answer(player, args);
}

static void refuse(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    freshet_reject(player, "Nö");
}

static const FreshetField everything[] = {
    {.name = "flag", .type = FRESHET_BOOL},
    {.name = "count", .type = FRESHET_INT, .min = -1e12, .max = 1e12},
    {.name = "ratio", .type = FRESHET_NUMBER},
    {.name = "text", .type = FRESHET_STRING, .max_length = 3000},
    {.name = "bytes", .type = FRESHET_BYTES},
    {.name = "who", .type = FRESHET_ENTITY},
    {.name = "places",
     .type = FRESHET_LIST,
     .members = FRESHET_FIELDS({.name = "x", .type = FRESHET_NUMBER},
                               {.name = "y", .type = FRESHET_NUMBER})},
    {0}};

static const FreshetGame mirror = {
    .id = "mirror",
    .version = 7,
    .input_per_tick = true,
    .kinds = FRESHET_KINDS(
        {.name = "runner",
         .fields = FRESHET_FIELDS({.name = "strides", .type = FRESHET_INT, .predicted = true},
                                  {.name = "size", .type = FRESHET_NUMBER})}),
    .commands = FRESHET_COMMANDS({.name = "echo",
                                  .args = {.type = FRESHET_STRUCT, .members = everything},
                                  .answer = {.type = FRESHET_STRUCT, .members = everything},
                                  .run = echo},
                                 {.name = "refuse", .run = refuse}),
    .events = FRESHET_FIELDS({.name = "tock", .type = FRESHET_INT}),
    .input = {.members =
                  FRESHET_FIELDS({.name = "step", .type = FRESHET_NUMBER, .min = -1, .max = 1})},
    .on_start = start,
    .on_join = join,
    .on_tick = tick};

int main(int argc, char **argv) {
    return freshet_main(argc, argv, &mirror);
}
