/* The schema, and the callbacks that hand each job to its file. */
#include "arena.h"

#include <string.h>

enum {
    CHAT_BYTES_MAX = 256
};

/* Members and fields that several parts of the schema share. */
#define TEXT(key, bytes_max) .name = (key), .type = FRESHET_STRING, .max_length = (bytes_max)
#define NAME(key) TEXT(key, NAME_BYTES_MAX)
#define SHORT_NAME(key) TEXT(key, SCORE_NAME_BYTES_MAX)
#define COUNT(key, most) .name = (key), .type = FRESHET_INT, .max = (most)
#define COORDINATE(key) .name = (key), .type = FRESHET_NUMBER, .step = 1
#define ITEM TEXT("item", ITEM_BYTES_MAX)
#define RADIANS .type = FRESHET_NUMBER, .min = -TURN_RADIANS, .max = TURN_RADIANS

static const FreshetField fighter[] = {
    {NAME("name"), .role = FRESHET_ROLE_LABEL},
    {COUNT("health", FIGHTER_HEALTH)},
    {.name = "hidden", .type = FRESHET_BOOL},
    {.name = "inventory",
     .type = FRESHET_LIST,
     .max_length = ITEM_SORTS,
     .members = FRESHET_FIELDS({ITEM}, {COUNT("count", STACK_MAX)}),
     .owner_only = true},
    {0}};

static const FreshetField score_row[] = {
    {SHORT_NAME("name")}, {COUNT("kills", SCORE_MAX)}, {COUNT("deaths", SCORE_MAX)}, {0}};

static const FreshetField scoreboard[] = {
    {TEXT("match", FRESHET_CODE_BYTES_MAX)},
    {COUNT("goal", SCORE_MAX)},
    {.name = "rows", .type = FRESHET_LIST, .max_length = MATCH_SIZE_MAX, .members = score_row},
    {SHORT_NAME("winner")},
    {0}};

/* On a full link, what can hurt a player comes before what lies still. */
static const FreshetKind kinds[] = {
    {.name = "fighter",
     .fields = fighter,
     .speed = FIGHTER_SPEED,
     .radius = BODY_RADIUS,
     .data_bytes = sizeof(Fighter),
     .rewind = true},
    {.name = "bolt",
     .speed = BOLT_SPEED,
     .radius = BOLT_RADIUS,
     .weight = 2,
     .data_bytes = sizeof(Attacker)},
    {.name = "drone",
     .fields = FRESHET_FIELDS({COUNT("health", DRONE_HEALTH)}),
     .speed = DRONE_SPEED,
     .radius = BODY_RADIUS,
     .rewind = true},
    {.name = "pickup", .fields = FRESHET_FIELDS({ITEM}), .radius = PICKUP_RADIUS, .weight = 0.5},
    {.name = "scoreboard", .fields = scoreboard, .weight = 0.5, .role = FRESHET_ROLE_HIDDEN},
    {0}};

static const FreshetField input[] = {
    {.name = "x", .type = FRESHET_NUMBER, .min = -1, .max = 1},
    {.name = "y", .type = FRESHET_NUMBER, .min = -1, .max = 1},
    {COUNT("aim", AIM_STEPS)}, /* 0 is none, and a whole turn stands for east. */
    {0}};

/* What is only drawn expires, so that a slow link spends itself on the fight as it is now. */
static const FreshetField events[] = {
    {.name = "beam",
     .type = FRESHET_STRUCT,
     .members = FRESHET_FIELDS({.name = "by", .type = FRESHET_ENTITY}, {COORDINATE("x")},
                               {COORDINATE("y")}),
     .expires_ms = 1000,
     .after_state = true}, /* The shooter may have been hidden until now. */
    {.name = "hit",
     .type = FRESHET_STRUCT,
     .members = FRESHET_FIELDS({.name = "target", .type = FRESHET_ENTITY},
                               {COUNT("damage", FIGHTER_HEALTH)}),
     .expires_ms = 500},
    {.name = "blast",
     .type = FRESHET_STRUCT,
     .members = FRESHET_FIELDS({COORDINATE("x")}, {COORDINATE("y")}),
     .expires_ms = 500},
    {.name = "used",
     .type = FRESHET_STRUCT,
     .members = FRESHET_FIELDS({.name = "by", .type = FRESHET_ENTITY}, {ITEM})},
    {.name = "kill", /* A drone has an empty name. */
     .type = FRESHET_STRUCT,
     .members = FRESHET_FIELDS({NAME("killer")}, {NAME("victim")})},
    {NAME("win")},
    {.name = "say",
     .type = FRESHET_STRUCT,
     .members = FRESHET_FIELDS({NAME("from")}, {TEXT("text", CHAT_BYTES_MAX)}),
     .role = FRESHET_ROLE_CHAT},
    {.name = "joined", /* Not sent to a player who resumes. */
     .type = FRESHET_STRUCT,
     .members = FRESHET_FIELDS({.name = "score_kept", .type = FRESHET_BOOL})},
    {SHORT_NAME("row")},
    {0}};

static void say(FreshetPlayer player, FreshetValue text) {
    /* Other games have taught players that "/w bob secret" is private. */
    if (text.as.string[strspn(text.as.string, " \t")] == '/') {
        freshet_reject(player, "That was not said: chat has no commands here");
        return;
    }
    freshet_send_to_world(freshet_seat(player).world, "say",
                          FRESHET_STRUCT_OF(freshet_string(freshet_player_name(player)), text));
}

static const FreshetCommand commands[] = {
    {.name = "fire", .args = {RADIANS}, .run = weapons_fire_bolt},
    {.name = "rail", .args = {RADIANS}, .run = weapons_fire_rail},
    {.name = "use", .args = {ITEM}, .run = items_use},
    {.name = "say",
     .args = {.type = FRESHET_STRING, .max_length = CHAT_BYTES_MAX, .role = FRESHET_ROLE_CHAT},
     .run = say},
    {0}};

ArenaSettings arena_settings = {.match_size = 16, .drones = 4, .kills_to_win = 15};

static const FreshetFlag flags[] = {
    {"match-size", "players in a match (16)", .integer = &arena_settings.match_size, .min = 1,
     .max = MATCH_SIZE_MAX},
    {"drones", "drones in a match (4)", .integer = &arena_settings.drones, .max = 64},
    {"kills-to-win", "kills that end a round (15)", .integer = &arena_settings.kills_to_win,
     .min = 1, .max = SCORE_MAX},
    {0}};

static void tick(FreshetWorld world) {
    for (size_t i = 0; i < freshet_player_count(world); i++) {
        FreshetPlayer player = freshet_player_at(world, i);
        FreshetEntity avatar = freshet_avatar(player);
        if (!avatar.id) continue;
        fighter_steer(avatar, freshet_input(player));
        stealth_update(avatar);
        items_collect(avatar);
    }
    for (size_t i = freshet_entity_count(world); i--;) {
        FreshetEntity entity = freshet_entity_at(world, i);
        if (freshet_is(entity, "bolt")) bolt_collide(entity);
    }
}

static void arrive(FreshetEntity entity) {
    if (freshet_is(entity, "drone"))
        drone_patrol(entity);
    else
        freshet_remove(entity); /* A bolt that hit nobody. */
}

const FreshetGame arena_game = {
    .id = "arena",
    .version = 1,
    .kinds = kinds,
    .commands = commands,
    .events = events,
    .input = {.members = input, .role = FRESHET_ROLE_STEER},
    .join = {.members = FRESHET_FIELDS({TEXT("match", TYPED_CODE_BYTES_MAX), .optional = true})},
    .flags = flags,
    .world_size = MAP_UNITS,
    .view_radius = 900,
    .world_data_bytes = sizeof(Match),
    .player_data_bytes = sizeof(Seat),
    .on_login = match_login,
    .on_match = match_begin,
    .on_seat = match_join,
    .on_leave = match_leave,
    .on_reset = match_introduce,
    .on_tick = tick,
    .on_arrive = arrive,
    .can_see = stealth_can_see,
};
