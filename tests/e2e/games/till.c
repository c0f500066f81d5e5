/* A shop whose commands answer. Each kind, field and event costs a known number of bits. */
#include <freshet/game.h>

static void join(FreshetPlayer player) {
    freshet_spawn_avatar(player, "buyer", (FreshetPoint){100, 100});
}

static void hand_over(FreshetServer *server, const FreshetAnswer *commit) {
    (void)server;
    FreshetValue bag = freshet_get(freshet_avatar(commit->player), "bag");
    freshet_answer(commit->player, FRESHET_STRUCT_OF(freshet_bool(commit->ok), bag));
}

static void buy(FreshetPlayer player, FreshetValue args) {
    FreshetEntity buyer = freshet_avatar(player);
    FreshetValue ware = freshet_member(args, "ware");
    if (ware.as.integer == 9) {
        freshet_reject(player, "Sold out");
        return;
    }
    freshet_set_item(buyer, "bag", freshet_get(buyer, "bag").length, ware);
    freshet_commit(player.server, &(FreshetCallback){hand_over, player});
}

static void paint(FreshetPlayer player, FreshetValue text) {
    freshet_set(freshet_avatar(player), "sign", text);
    freshet_send_to_world(freshet_player_world(player), "\"news\"", text);
    freshet_send(player, "chime", freshet_int(1));
}

static void wait_for_ever(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    freshet_defer(player);
}

static void tell_tick(FreshetPlayer player, FreshetValue nothing) {
    (void)nothing;
    freshet_answer(player, freshet_int((int64_t)freshet_tick(player.server)));
}

static const FreshetField ware = {.type = FRESHET_INT, .max = 9};

static const FreshetField buyer[] = {
    {.name = "name", .type = FRESHET_STRING, .role = FRESHET_ROLE_LABEL},
    {.name = "bag", .type = FRESHET_LIST, .item = &ware, .owner_only = true, .saved = true},
    {.name = "sign", .type = FRESHET_STRING, .max_length = 255},
    {0}};

static const FreshetField order[] = {{.name = "ware", .type = FRESHET_INT, .max = 9},
                                     {.name = "gift", .type = FRESHET_BOOL, .optional = true},
                                     {0}};

static const FreshetField receipt[] = {{.name = "saved", .type = FRESHET_BOOL},
                                       {.name = "bag", .type = FRESHET_LIST, .item = &ware},
                                       {0}};

static const FreshetGame game = {
    .id = "till",
    .kinds = FRESHET_KINDS(
        {.name = "buyer", .fields = buyer},
        {.name = "cart", .fields = FRESHET_FIELDS({.name = "motion", .type = FRESHET_BOOL})}),
    .commands = FRESHET_COMMANDS({"buy",
                                  {.type = FRESHET_STRUCT, .members = order},
                                  buy,
                                  .answer = {.type = FRESHET_STRUCT, .members = receipt}},
                                 {"paint", {.type = FRESHET_STRING, .max_length = 255}, paint},
                                 {"wait", .run = wait_for_ever},
                                 {"tick", .run = tell_tick, .answer = {.type = FRESHET_INT}}),
    .events =
        FRESHET_FIELDS({.name = "\"news\"", .type = FRESHET_STRING, .max_length = 255},
                       {.name = "chime", .type = FRESHET_INT, .max = 32767, .expires_ms = 600000}),
    .input = {.members = FRESHET_FIELDS({.name = "wave", .type = FRESHET_BOOL})},
    .on_join = join};

int main(int argc, char **argv) {
    return freshet_main(argc, argv, &game);
}
