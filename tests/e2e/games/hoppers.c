/* A game with input_per_tick. Each press of "hop" counts, and adds to a drift that dies away. */
#include <freshet/game.h>

static void join(FreshetPlayer player) {
    freshet_spawn_avatar(player, "hopper", freshet_spawn_point(freshet_home(player.server)));
}

static void step(FreshetEntity hopper, bool is_down) {
    bool hops = is_down && !freshet_get(hopper, "held").as.boolean;
    FreshetPoint position = freshet_position(hopper), velocity = freshet_velocity(hopper);
    velocity.x = 0.99 * velocity.x + 7.3 * hops;
    position.x += velocity.x / FRESHET_TICKS_PER_SECOND;
    freshet_place(hopper, position, velocity);
    freshet_set(hopper, "hops", freshet_int(freshet_get(hopper, "hops").as.integer + hops));
    freshet_set(hopper, "held", freshet_bool(is_down));
}

static void tick(FreshetWorld world) {
    for (size_t i = 0; i < freshet_player_count(world); i++) {
        FreshetPlayer player = freshet_player_at(world, i);
        step(freshet_avatar(player), freshet_member(freshet_input(player), "hop").as.boolean);
    }
}

static void on_crossing(FreshetServer *server, const FreshetAnswer *transfer) {
    if (transfer->ok)
        freshet_answer(transfer->player, freshet_string(freshet_zone(server)));
    else
        freshet_reject(transfer->player, transfer->code);
}

/* Answers with the zone that the player leaves. */
static void cross(FreshetPlayer player, FreshetValue zone) {
    freshet_transfer(player,
                     &(FreshetTransferOptions){.zone = zone.as.string, .then.run = on_crossing});
}

static const FreshetField hopper[] = {
    {.name = "name", .type = FRESHET_STRING, .role = FRESHET_ROLE_LABEL},
    {.name = "hops", .type = FRESHET_INT, .predicted = true},
    {.name = "held", .type = FRESHET_BOOL, .predicted = true, .owner_only = true},
    {0}};

static const FreshetGame game = {
    .id = "hoppers",
    .input_per_tick = true,
    .kinds = FRESHET_KINDS({.name = "hopper", .fields = hopper}),
    .commands = FRESHET_COMMANDS(
        {"cross", {.type = FRESHET_STRING}, cross, .answer = {.type = FRESHET_STRING}}),
    .input.members = FRESHET_FIELDS({.name = "hop", .type = FRESHET_BOOL}),
    .on_join = join,
    .on_tick = tick,
};

int main(int argc, char **argv) {
    return freshet_main(argc, argv, &game);
}
