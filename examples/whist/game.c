/* All that clients see and may say. */
#include "whist.h"

static const FreshetField card = {.type = FRESHET_INT, .max = CARDS - 1};
static const FreshetField trick_count = {.type = FRESHET_INT, .max = TRICKS_TO_WIN};
static const FreshetField code = {.type = FRESHET_STRING, .max_length = FRESHET_CODE_BYTES_MAX};

static const FreshetField table[] = {
    {"code", FRESHET_STRING, .max_length = FRESHET_CODE_BYTES_MAX},
    {"trump", FRESHET_INT, .max = SUITS - 1},
    {"trick", FRESHET_LIST, .item = &card, .max_length = SEATS}, /* From the leader on. */
    {"leader", FRESHET_INT, .max = SEATS - 1},
    {"turn", FRESHET_INT, .max = SEATS - 1},
    {"turn_ends_at", FRESHET_INT, .max = UINT32_MAX}, /* A tick. */
    {"tricks", FRESHET_LIST, .item = &trick_count, .max_length = TEAMS},
    {"winners", FRESHET_INT, .min = -1, .max = TEAMS - 1}, /* -1 until it is over. */
    {0}};

static const FreshetField seat[] = {
    {"index", FRESHET_INT, .max = SEATS - 1},
    {"name", FRESHET_STRING, .max_length = 128, .role = FRESHET_ROLE_LABEL},
    {"strength", FRESHET_INT}, /* The rating at the start. */
    {"away", FRESHET_BOOL},
    {"hand", FRESHET_LIST, .item = &card, .max_length = HAND_CARDS, .owner_only = true},
    {"playable", FRESHET_LIST, .item = &card, .max_length = HAND_CARDS, .owner_only = true},
    {0}};

static const FreshetField queue[] = {
    {"waiting", FRESHET_BOOL}, {"code", FRESHET_STRING, .max_length = FRESHET_CODE_BYTES_MAX}, {0}};

/* With no `id`, a row keeps its account to itself. The details are the player's name. */
static const FreshetField row[] = {{"rank", FRESHET_INT},
                                   {"score", FRESHET_INT},
                                   {"details", FRESHET_STRING, .max_length = 128},
                                   {0}};

static const FreshetCommand commands[] = {
    {"find", {.type = FRESHET_STRING}, lobby_find},
    {"host", .run = lobby_host},
    {"sit", {.type = FRESHET_STRING}, lobby_sit},
    {"spectate", {.type = FRESHET_STRING}, lobby_spectate},
    {"cancel", .run = lobby_cancel},
    {"tables", .run = lobby_tables,
     .answer = {.type = FRESHET_LIST, .item = &code, .max_length = ROWS_MAX}},
    {"ranks", .args = {.type = FRESHET_BOOL}, .run = lobby_ranks,
     .answer = {.type = FRESHET_LIST, .members = row, .max_length = ROWS_MAX}},
    {"play", {.type = FRESHET_INT, .max = CARDS - 1}, table_play},
    {"quit", .run = table_quit},
    {0}};

const FreshetGame whist = {
    .id = "whist",
    .tick_rate = TICK_RATE,
    .kinds = FRESHET_KINDS({"table", table}, {"seat", seat}),
    .commands = commands,
    .events = FRESHET_FIELDS({"queue", FRESHET_STRUCT, .members = queue}),
    .player_fields = FRESHET_FIELDS({"rating", FRESHET_INT}, {"last_change", FRESHET_INT}),
    .flags = FRESHET_FLAGS({"turn-seconds", "until a card is played for a player (20)",
                            .integer = &turn_seconds, .min = 1, .max = 3600}),
    .world_data_bytes = sizeof(Table),
    .on_join = lobby_join,
    .on_reset = lobby_tell,
    .on_seat = lobby_tell,
    .on_queue_refused = lobby_refuse,
    .on_match = table_begin,
    .on_connection = table_connection,
    .on_leave = table_leave,
};
