/* Chat with no limit, and bursts on demand. on_reset says "again" to its player. */
#include <freshet/game.h>

#include <stdio.h>

enum {
    TEXT_BYTES_MAX = 1024,
    BURST_LINE_BYTES = 1000
};

static FreshetValue line_of(const char *from, const char *text, FreshetValue parts[2]) {
    parts[0] = freshet_string(from);
    parts[1] = freshet_string(text);
    return freshet_struct(parts, 2);
}

static void join(FreshetPlayer player) {
    freshet_spawn_avatar(player, "character", freshet_spawn_point(freshet_player_world(player)));
}

static void say(FreshetPlayer player, FreshetValue text) {
    FreshetValue parts[2];
    freshet_send_to_world(freshet_player_world(player), "say",
                          line_of(freshet_player_name(player), text.as.string, parts));
}

static void burst(FreshetPlayer player, FreshetValue count) {
    char text[BURST_LINE_BYTES + 1];
    for (int i = 0; i < count.as.integer; i++) {
        snprintf(text, sizeof text, "%-*d", BURST_LINE_BYTES, i);
        say(player, freshet_string(text));
    }
}

static void travel(FreshetPlayer player, FreshetValue zone) {
    freshet_transfer(player, &(FreshetTransferOptions){.zone = zone.as.string});
}

static void reset(FreshetPlayer player) {
    FreshetValue parts[2];
    freshet_send(player, "say", line_of("on_reset", "again", parts));
}

int main(int argc, char **argv) {
    const FreshetField name = {
        .name = "name", .type = FRESHET_STRING, .max_length = 128, .role = FRESHET_ROLE_LABEL};
    const FreshetField *line =
        FRESHET_FIELDS({.name = "from", .type = FRESHET_STRING, .max_length = 128},
                       {.name = "text", .type = FRESHET_STRING, .max_length = TEXT_BYTES_MAX});
    const FreshetGame game = {
        .id = "chatter",
        .kinds = FRESHET_KINDS({.name = "character", .fields = FRESHET_FIELDS(name)}),
        .commands = FRESHET_COMMANDS(
            {.name = "say",
             .args = {.type = FRESHET_STRING,
                      .max_length = TEXT_BYTES_MAX,
                      .role = FRESHET_ROLE_CHAT},
             .run = say},
            {.name = "travel", .args = {.type = FRESHET_STRING, .max_length = 64}, .run = travel},
            {.name = "burst",
             .args = {.type = FRESHET_INT, .min = 0, .max = 100000},
             .run = burst}),
        .events = FRESHET_FIELDS(
            {.name = "say", .type = FRESHET_STRUCT, .members = line, .role = FRESHET_ROLE_CHAT}),
        .open_view = true,
        .on_join = join,
        .on_reset = reset};
    return freshet_main(argc, argv, &game);
}
