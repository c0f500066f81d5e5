/* The default game: walk about and chat. */
#include "nanommo.h"

enum {
    NAME_BYTES_MAX = 128,
    CHAT_BYTES_MAX = 1024
};

static void join(FreshetPlayer player) {
    freshet_spawn_avatar(player, "character", freshet_spawn_point(freshet_player_world(player)));
}

static void walk(FreshetPlayer player, FreshetValue destination) {
    freshet_walk_to(freshet_avatar(player), freshet_to_point(destination), 0);
}

static void steer(FreshetPlayer player, FreshetValue direction) {
    freshet_steer(freshet_avatar(player), freshet_to_point(direction));
}

static void say(FreshetPlayer player, FreshetValue text) {
    freshet_send_to_viewers(freshet_avatar(player), "say",
                            FRESHET_STRUCT_OF(freshet_string(freshet_player_name(player)), text));
}

static const FreshetField character[] = {{.name = "name",
                                          .type = FRESHET_STRING,
                                          .max_length = NAME_BYTES_MAX,
                                          .role = FRESHET_ROLE_LABEL},
                                         {0}};

static const FreshetField point[] = {
    {.name = "x", .type = FRESHET_NUMBER}, {.name = "y", .type = FRESHET_NUMBER}, {0}};

static const FreshetField direction[] = {{.name = "x", .type = FRESHET_NUMBER, .min = -1, .max = 1},
                                         {.name = "y", .type = FRESHET_NUMBER, .min = -1, .max = 1},
                                         {0}};

static const FreshetField chat_line[] = {
    {.name = "from", .type = FRESHET_STRING, .max_length = NAME_BYTES_MAX},
    {.name = "text", .type = FRESHET_STRING, .max_length = CHAT_BYTES_MAX},
    {0}};

static const FreshetCommand commands[] = {
    {.name = "set-dst",
     .args = {.type = FRESHET_STRUCT, .members = point, .role = FRESHET_ROLE_WALK},
     .run = walk},
    {.name = "say",
     .args = {.type = FRESHET_STRING, .max_length = CHAT_BYTES_MAX, .role = FRESHET_ROLE_CHAT},
     .run = say},
    {0}};

static const FreshetField events[] = {
    {.name = "say", .type = FRESHET_STRUCT, .members = chat_line, .role = FRESHET_ROLE_CHAT}, {0}};

const FreshetGame nanommo = {
    .id = "nanommo",
    .version = 1,
    .kinds = FRESHET_KINDS(
        {.name = "character", .fields = character, .speed = 100, .saved_position = true}),
    .commands = commands,
    .events = events,
    .input = {.members = direction, .role = FRESHET_ROLE_STEER},
    .open_view = true,
    .on_join = join,
    .on_input = steer,
};
