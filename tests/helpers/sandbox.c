#include "tests/helpers/sandbox.h"

#include "protocol/values/value.h"

/* An entity's data has a bit for each player that it is hidden from. */
typedef uint64_t PlayerBits;

static PlayerBits bit_of(FreshetPlayer player) {
    return UINT64_C(1) << player.id % 64;
}

void sandbox_hide(FreshetEntity entity, FreshetPlayer player, bool hidden) {
    PlayerBits *bits = freshet_entity_data(entity);
    if (bits) *bits = hidden ? *bits | bit_of(player) : *bits & ~bit_of(player);
}

static bool can_see(FreshetPlayer player, FreshetEntity entity) {
    return !(*(PlayerBits *)freshet_entity_data(entity) & bit_of(player));
}

static void join(FreshetPlayer player) {
    freshet_spawn_avatar(player, "hero", freshet_spawn_point(freshet_player_world(player)));
}

static void walk(FreshetPlayer player, FreshetValue destination) {
    freshet_walk_to(freshet_avatar(player), freshet_to_point(destination), 0);
}

static void steer(FreshetPlayer player, FreshetValue direction) {
    freshet_steer(freshet_avatar(player), freshet_to_point(direction));
}

static void note(FreshetPlayer player, FreshetValue number) {
    Notes *notes = freshet_player_data(player);
    if (notes->count < SANDBOX_NOTES_MAX) notes->numbers[notes->count++] = number.as.integer;
    freshet_send(player, "noted", number);
}

static void say(FreshetPlayer player, FreshetValue text) {
    freshet_send_to_viewers(freshet_avatar(player), "said", text);
}

static void act(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    const Sandbox *hooks = freshet_server_data(player.server);
    if (hooks->on_act) hooks->on_act(player);
}

static const FreshetField point[] = {
    {.name = "x", .type = FRESHET_NUMBER}, {.name = "y", .type = FRESHET_NUMBER}, {0}};

static const FreshetField direction[] = {{.name = "x", .type = FRESHET_NUMBER, .min = -1, .max = 1},
                                         {.name = "y", .type = FRESHET_NUMBER, .min = -1, .max = 1},
                                         {0}};

static const FreshetField hero[] = {
    {.name = "name", .type = FRESHET_STRING, .max_length = 128, .role = FRESHET_ROLE_LABEL},
    {.name = "health", .type = FRESHET_INT, .max = 100},
    {.name = "secret", .type = FRESHET_STRING, .owner_only = true},
    {0}};

static const FreshetField part[] = {{.name = "size", .type = FRESHET_INT, .max = 7}, {0}};

static const FreshetField item[] = {
    {.name = "tag", .type = FRESHET_STRING, .max_length = 24},
    {.name = "parts", .type = FRESHET_LIST, .members = part, .max_length = 3, .optional = true},
    {0}};

static const FreshetField thing[] = {
    {.name = "flag", .type = FRESHET_BOOL},
    {.name = "count", .type = FRESHET_INT},
    {.name = "level", .type = FRESHET_INT, .min = 1, .max = 60},
    {.name = "ratio", .type = FRESHET_NUMBER, .min = -1, .max = 1, .step = 0.01},
    {.name = "text", .type = FRESHET_STRING},
    {.name = "data", .type = FRESHET_BYTES, .max_length = 16},
    {.name = "target", .type = FRESHET_ENTITY},
    {.name = "home", .type = FRESHET_STRUCT, .members = point},
    {.name = "items", .type = FRESHET_LIST, .members = item, .max_length = 6},
    {.name = "stash", .type = FRESHET_LIST, .members = item, .max_length = 3, .owner_only = true},
    {0}};

const FreshetGame sandbox = {
    .id = "sandbox",
    .version = 3,
    .kinds = FRESHET_KINDS(
        {.name = "hero", .fields = hero, .data_bytes = sizeof(PlayerBits)},
        {.name = "thing", .fields = thing, .speed = 250, .data_bytes = sizeof(PlayerBits)},
        {.name = "dot", .rewind = true, .data_bytes = sizeof(PlayerBits)}),
    .commands = FRESHET_COMMANDS(
        {.name = "walk",
         .args = {.type = FRESHET_STRUCT, .members = point, .role = FRESHET_ROLE_WALK},
         .run = walk},
        {.name = "note", .args = {.type = FRESHET_INT}, .run = note},
        {.name = "say", .args = {.type = FRESHET_STRING, .max_length = 8000}, .run = say},
        {.name = "act", .run = act}),
    .events = FRESHET_FIELDS({.name = "noted", .type = FRESHET_INT},
                             {.name = "said", .type = FRESHET_STRING, .max_length = 16384},
                             {.name = "landed", .type = FRESHET_INT, .after_state = true}),
    .input = {.members = direction, .role = FRESHET_ROLE_STEER},
    .world_size = SANDBOX_WORLD_SIZE,
    .view_radius = SANDBOX_VIEW_RADIUS,
    .open_view = true,
    .server_data_bytes = sizeof(Sandbox),
    .player_data_bytes = sizeof(Notes),
    .on_join = join,
    .on_input = steer,
    .can_see = can_see,
};

FreshetGame sandbox_in_space(uint32_t tick_rate) {
    FreshetGame game = sandbox;
    game.tick_rate = tick_rate;
    game.axes = 3;
    game.resolution = 64;
    game.gravity = (FreshetPoint){0, 0, -25};
    game.rotation = true;
    game.world_origin = (FreshetPoint){-300, -300, -100};
    game.world_depth = 500;
    return game;
}
