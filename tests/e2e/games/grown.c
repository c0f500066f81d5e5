/* A game whose schema is close to the largest that a server may have. */
#include <freshet/game.h>

#include <stdio.h>

enum {
    KINDS = 256,
    FIELDS = 60,
    NAME_BYTES = 64
};

static char names[KINDS][NAME_BYTES];
static FreshetField fields[FIELDS + 1], events[KINDS + 1];
static FreshetKind kinds[KINDS + 1];
static FreshetCommand commands[KINDS + 1];

static void join(FreshetPlayer player) {
    FreshetEntity avatar =
        freshet_spawn_avatar(player, names[0], freshet_spawn_point(freshet_home(player.server)));
    freshet_set(avatar, "name", freshet_string(freshet_player_name(player)));
}

static void ignore(FreshetPlayer player, FreshetValue args) {
    (void)player, (void)args;
}

int main(int argc, char **argv) {
    for (int i = 0; i < KINDS; i++) snprintf(names[i], sizeof names[i], "n%055d", i);
    fields[0] = (FreshetField){.name = "name", .type = FRESHET_STRING, .role = FRESHET_ROLE_LABEL};
    for (int i = 1; i < FIELDS; i++)
        fields[i] = (FreshetField){.name = names[i], .type = FRESHET_BOOL};
    for (int i = 0; i < KINDS; i++) {
        kinds[i] = (FreshetKind){.name = names[i], .fields = fields};
        events[i] = (FreshetField){.name = names[i], .type = FRESHET_STRUCT, .members = fields};
        commands[i] = (FreshetCommand){.name = names[i], .args = events[i], .run = ignore};
    }
    const FreshetGame game = {
        .id = "grown", .kinds = kinds, .events = events, .commands = commands, .on_join = join};
    return freshet_main(argc, argv, &game);
}
