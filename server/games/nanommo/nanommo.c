/* The default game: walk about and chat. In a cluster it also has portals, and chat between zones.
 */
#include "nanommo.h"

#include "zones.h"

#include <string.h>

static void join(FreshetPlayer player) {
    freshet_spawn_avatar(player, "character", freshet_spawn_point(freshet_player_world(player)));
}

static void walk(FreshetPlayer player, FreshetValue destination) {
    freshet_walk_to(freshet_avatar(player), freshet_to_point(destination), 0);
}

static void steer(FreshetPlayer player, FreshetValue direction) {
    freshet_steer(freshet_avatar(player), freshet_to_point(direction));
}

/* A line that starts with a slash is never said aloud, since it may be a mistyped whisper. */
static void say(FreshetPlayer player, FreshetValue text) {
    const char *start = text.as.string + strspn(text.as.string, " \t\r\n");
    bool in_cluster = freshet_zone(player.server);
    if (*start == '/' && in_cluster)
        far_chat_run(player, start + 1);
    else if (*start == '/')
        freshet_reject(player, "Nothing was said: this server has no whispers or other commands");
    else if (!chat_limit_charge(player, text.length))
        return;
    else if (in_cluster)
        far_chat_say(player, text.as.string);
    else
        freshet_send_to_viewers(
            freshet_avatar(player), "say",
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

static const FreshetField portal[] = {
    {.name = "zone", .type = FRESHET_STRING, .max_length = ZONE_BYTES_MAX}, {0}};

static const FreshetField zone_line[] = {
    {.name = "from", .type = FRESHET_STRING, .max_length = FROM_BYTES_MAX},
    {.name = "text", .type = FRESHET_STRING, .max_length = CHAT_BYTES_MAX},
    {.name = "private", .type = FRESHET_BOOL},
    {0}};

static const FreshetField private_line[] = {
    {.name = "to", .type = FRESHET_STRING, .max_length = NAME_BYTES_MAX},
    {.name = "text", .type = FRESHET_STRING, .max_length = CHAT_BYTES_MAX},
    {0}};

static const FreshetField events[] = {
    {.name = "say", .type = FRESHET_STRUCT, .members = chat_line, .role = FRESHET_ROLE_CHAT}, {0}};

/* What both forms of the game have. */
#define CHARACTER_KIND                                                                             \
    { .name = "character", .fields = character, .speed = 100, .saved_position = true }

#define COMMON_COMMANDS                                                                            \
    {.name = "set-dst",                                                                            \
     .args = {.type = FRESHET_STRUCT, .members = point, .role = FRESHET_ROLE_WALK},                \
     .run = walk},                                                                                 \
    {                                                                                              \
        .name = "say",                                                                             \
        .args = {.type = FRESHET_STRING, .max_length = CHAT_BYTES_MAX, .role = FRESHET_ROLE_CHAT}, \
        .run = say                                                                                 \
    }

#define COMMON_MEMBERS                                                                             \
    .id = "nanommo", .version = 1, .input = {.members = direction, .role = FRESHET_ROLE_STEER},    \
    .player_data_bytes = sizeof(Traveller), .open_view = true, .on_join = join, .on_input = steer

static const FreshetCommand zone_commands[] = {
    COMMON_COMMANDS,
    {.name = "travel",
     .args = {.type = FRESHET_STRING, .max_length = ZONE_BYTES_MAX},
     .run = portals_travel},
    {.name = "shout",
     .args = {.type = FRESHET_STRING, .max_length = CHAT_BYTES_MAX},
     .run = far_chat_shout},
    {.name = "whisper",
     .args = {.type = FRESHET_STRUCT, .members = private_line},
     .run = whispers_send},
    {0}};

static const FreshetGame nanommo_zone = {
    COMMON_MEMBERS,
    .kinds = FRESHET_KINDS(CHARACTER_KIND,
                           {.name = "portal", .fields = portal, .radius = PORTAL_RADIUS}),
    .commands = zone_commands,
    .events = FRESHET_FIELDS(
        {.name = "say", .type = FRESHET_STRUCT, .members = zone_line, .role = FRESHET_ROLE_CHAT}),
    .server_data_bytes = sizeof(Zone),
    .on_start = portals_start,
    .on_arrive = portals_on_arrive,
    .on_message = far_chat_on_message,
};

const FreshetGame nanommo = {
    COMMON_MEMBERS,
    .kinds = FRESHET_KINDS(CHARACTER_KIND),
    .commands = FRESHET_COMMANDS(COMMON_COMMANDS),
    .events = events,
    .in_cluster = &nanommo_zone,
};
