/* A game at the limits of what the client libraries carry, with a schema of about a megabyte. */
#include <freshet/game.h>

#include <stdio.h>

enum {
    COMMANDS = 256,
    MEMBERS = 64,
    NAME_BYTES = 64
};

static void join(FreshetPlayer player) {
    freshet_spawn_avatar(player, "smith", (FreshetPoint){0, 0});
}

static void count_presses(FreshetPlayer player, FreshetValue input) {
    FreshetEntity smith = freshet_avatar(player);
    FreshetValue jump = freshet_member(input, "jump");
    bool is_new = jump.as.boolean && !freshet_get(smith, "down").as.boolean;
    freshet_set(smith, "presses", freshet_int(freshet_get(smith, "presses").as.integer + is_new));
    freshet_set(smith, "down", jump);
}

static void measure(FreshetPlayer player, FreshetValue text) {
    freshet_send(player, "measured", freshet_int(text.length));
}

static void buy(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    freshet_send(player, "measured", freshet_int(0));
    freshet_reject(player, "Not enough gold");
}

static FreshetCommand commands[COMMANDS + 1] = {
    {.name = "measure", .args = {.type = FRESHET_STRING, .max_length = 8000}, .run = measure},
    {.name = "buy", .run = buy}};

static const FreshetGame workshop = {
    .id = "workshop",
    .kinds = FRESHET_KINDS({.name = "smith",
                            .fields = FRESHET_FIELDS({.name = "presses", .type = FRESHET_INT},
                                                     {.name = "down", .type = FRESHET_BOOL})}),
    .commands = commands,
    .events = FRESHET_FIELDS({.name = "measured", .type = FRESHET_INT}),
    .input = {.members = FRESHET_FIELDS({.name = "jump", .type = FRESHET_BOOL},
                                        {.name = "aim", .type = FRESHET_NUMBER})},
    .on_join = join,
    .on_input = count_presses,
};

int main(int argc, char **argv) {
    static char names[COMMANDS][NAME_BYTES];
    static FreshetField members[MEMBERS + 1];
    for (int i = 0; i < COMMANDS; i++) {
        snprintf(names[i], NAME_BYTES, "a-name-that-is-long-enough-to-fill-a-schema-%03d", i);
        if (i < MEMBERS) members[i] = (FreshetField){.name = names[i], .type = FRESHET_INT};
        if (!commands[i].name)
            commands[i] = (FreshetCommand){
                .name = names[i], .args = {.type = FRESHET_STRUCT, .members = members}, .run = buy};
    }
    return freshet_main(argc, argv, &workshop);
}
