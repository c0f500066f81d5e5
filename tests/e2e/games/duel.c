/* Two players add to one count until it reaches a goal, and the winner's wins are saved. */
#include <freshet/game.h>

enum {
    GOAL = 4
};

static void tell(FreshetPlayer player, const char *event) {
    FreshetSeat seat = freshet_seat(player);
    const int64_t *count = freshet_world_data(freshet_player_world(player));
    const char *instance = freshet_instance(player.server);
    freshet_send(player, event,
                 FRESHET_STRUCT_OF(freshet_string(instance ? instance : ""),
                                   freshet_string(seat.code), freshet_int(*count),
                                   freshet_bool(seat.waiting),
                                   freshet_get(freshet_avatar(player), "wins")));
}

static void on_join(FreshetPlayer player) {
    freshet_spawn_avatar(player, "duellist", (FreshetPoint){0});
    tell(player, "joined");
}

static void on_seat(FreshetPlayer player) {
    tell(player, "seated");
}

static void look(FreshetPlayer player, FreshetValue args) {
    (void)args;
    tell(player, "state");
}

static void find(FreshetPlayer player, FreshetValue code) {
    freshet_queue(player, &(FreshetMatchRequest){.mode = {"duel", 2}, .code = code.as.string});
    tell(player, "state");
}

static void on_saved(FreshetServer *server, const FreshetAnswer *answer) {
    (void)server;
    if (answer->ok && freshet_player_exists(answer->player)) tell(answer->player, "saved");
}

static void add(FreshetPlayer player, FreshetValue args) {
    FreshetWorld table = freshet_seat(player).world;
    FreshetEntity avatar = freshet_avatar(player);
    int64_t *count = freshet_world_data(table);
    if (!count) {
        freshet_reject(player, "You are at no table");
        return;
    }
    if (++*count == GOAL)
        freshet_set(avatar, "wins", freshet_int(freshet_get(avatar, "wins").as.integer + 1));
    look(player, args);
    if (*count < GOAL) return;
    freshet_commit(player.server, &(FreshetCallback){on_saved, player});
    freshet_world_destroy(table);
}

static const FreshetField STATE[] = {{"instance", FRESHET_STRING, 64},
                                     {"code", FRESHET_STRING, FRESHET_CODE_BYTES_MAX},
                                     {"count", FRESHET_INT},
                                     {"waiting", FRESHET_BOOL},
                                     {"wins", FRESHET_INT},
                                     {0}};

int main(int argc, char **argv) {
    const FreshetGame game = {
        .id = "duel",
        .kinds = FRESHET_KINDS(
            {"duellist", .fields = FRESHET_FIELDS({"wins", FRESHET_INT, .saved = true})}),
        .commands = FRESHET_COMMANDS(
            {"find", {.type = FRESHET_STRING, .max_length = FRESHET_CODE_BYTES_MAX}, .run = find},
            {"add", .run = add}, {"look", .run = look}),
        .events = FRESHET_FIELDS({"joined", FRESHET_STRUCT, .members = STATE},
                                 {"seated", FRESHET_STRUCT, .members = STATE},
                                 {"saved", FRESHET_STRUCT, .members = STATE},
                                 {"state", FRESHET_STRUCT, .members = STATE}),
        .world_data_bytes = sizeof(int64_t),
        .on_join = on_join,
        .on_seat = on_seat};
    return freshet_main(argc, argv, &game);
}
