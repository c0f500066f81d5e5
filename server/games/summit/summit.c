/* The schema, and the callbacks that hand each job to its file. */
#include "summit.h"

#include <string.h>

enum {
    FLOOR = -8,
    DEPTH = 128,
    CHAT_BYTES_MAX = 256
};

#define TEXT(key, bytes_max) .name = (key), .type = FRESHET_STRING, .max_length = (bytes_max)
#define NAME(key) TEXT(key, CLIMBER_NAME_BYTES_MAX)
#define INT(key) .name = (key), .type = FRESHET_INT
#define BOOL(key) .name = (key), .type = FRESHET_BOOL
#define ENTITY(key) .name = (key), .type = FRESHET_ENTITY
#define AXIS(key) .name = (key), .type = FRESHET_NUMBER, .min = -1, .max = 1, .step = 1.0 / 16
#define METRES(key)                                                                                \
    .name = (key), .type = FRESHET_NUMBER, .min = -2 * WORLD_SIDE, .max = 2 * WORLD_SIDE
#define STRUCT(key, ...)                                                                           \
    .name = (key), .type = FRESHET_STRUCT, .members = FRESHET_FIELDS(__VA_ARGS__)
#define PREDICTED .predicted = true, .owner_only = true

static const FreshetField climber[] = {
    {NAME("name"), .role = FRESHET_ROLE_LABEL},
    {INT("wins"), .max = WINS_MAX},
    {INT("stage"), .max = SUMMIT}, /* The platform that it last stood on. */
    {BOOL("shielded")},
    {INT("ground"), .min = IN_AIR, .max = SUMMIT, PREDICTED},
    {INT("checkpoint"), .max = SUMMIT, PREDICTED},
    {INT("jumps_left"), .max = JUMPS, PREDICTED},
    {INT("jump_wish"), .max = JUMP_WISH_TICKS, PREDICTED},
    {INT("dash"), .max = DASH_CYCLE_TICKS, PREDICTED},
    {INT("stun"), .max = COUNTDOWN_TICKS, PREDICTED},
    {BOOL("jump_held"), PREDICTED},
    {0}};

static const FreshetKind kinds[] = {
    {.name = "climber",
     .fields = climber,
     .speed = (double)RUN_SPEED * TICK_RATE / METRE,
     .radius = 0.5,
     .data_bytes = sizeof(Cooldowns),
     .rewind = true},
    {.name = "ball",
     .fields = FRESHET_FIELDS({ENTITY("target")}),
     .radius = 0.25,
     .data_bytes = sizeof(Ball)},
    {.name = "board",
     .fields = FRESHET_FIELDS({TEXT("match", FRESHET_CODE_BYTES_MAX)}, {NAME("winner")}),
     .role = FRESHET_ROLE_HIDDEN},
    {0}};

static const FreshetField platform[] = {{STRUCT("home", {INT("x")}, {INT("y")}, {INT("z")})},
                                        {STRUCT("velocity", {INT("x")}, {INT("y")}, {INT("z")})},
                                        {INT("radius")},
                                        {INT("ticks")},
                                        {INT("sort")},
                                        {0}};

static const FreshetField events[] = {
    {.name = "course", .type = FRESHET_LIST, .max_length = PLATFORM_COUNT, .members = platform},
    {STRUCT("hit", {ENTITY("by")}, {ENTITY("target")}, {BOOL("knocked")}), .expires_ms = 500},
    {STRUCT("say", {NAME("from")}, {TEXT("text", CHAT_BYTES_MAX)}), .role = FRESHET_ROLE_CHAT},
    {0}};

static void say(FreshetPlayer player, FreshetValue text) {
    FreshetValue name = freshet_string(freshet_player_name(player));
    if (text.as.string[strspn(text.as.string, " \t")] == '/')
        freshet_reject(player, "That was not said: chat has no commands here");
    else
        freshet_send_to_world(freshet_player_world(player), "say", FRESHET_STRUCT_OF(name, text));
}

static const FreshetCommand commands[] = {
    {"throw",
     {STRUCT(NULL, {METRES("x")}, {METRES("y")}, {METRES("z")},
             {ENTITY("rival"), .optional = true})},
     ball_throw},
    {"say", {TEXT(NULL, CHAT_BYTES_MAX), .role = FRESHET_ROLE_CHAT}, say},
    {0}};

int64_t summit_match_size = 32;

const FreshetGame summit_game = {
    .id = "summit",
    .version = 1,
    .tick_rate = TICK_RATE,
    .input_per_tick = true,
    .axes = 3,
    .rotation = true,
    .resolution = METRE,
    .gravity = {.z = -(double)GRAVITY * TICK_RATE * TICK_RATE / METRE},
    .world_size = WORLD_SIDE,
    .world_depth = DEPTH,
    .world_origin = {-WORLD_SIDE / 2.0, -WORLD_SIDE / 2.0, FLOOR},
    .kinds = kinds,
    .commands = commands,
    .events = events,
    .input = {.members = FRESHET_FIELDS({AXIS("x")}, {AXIS("y")}, {BOOL("jump")}, {BOOL("dash")})},
    .join = {.members =
                 FRESHET_FIELDS({TEXT("match", 4 * FRESHET_CODE_BYTES_MAX), .optional = true})},
    .flags = FRESHET_FLAGS({"match-size", "players in a match (32)", .integer = &summit_match_size,
                            .min = 1, .max = CLIMBERS_MAX}),
    .world_data_bytes = sizeof(Race),
    .on_login = race_ask_for_seat,
    .on_match = race_open,
    .on_seat = race_enter,
    .on_reset = race_send_course,
    .on_tick = race_tick,
};
