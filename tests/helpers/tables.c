#include "tests/helpers/tables.h"

#include "tests/helpers/check.h"

#define NOTE(server, ...) buffer_printf(freshet_server_data(server), __VA_ARGS__)

const char *tables_take_news(FreshetServer *server) {
    Buffer *news = freshet_server_data(server);
    const char *text = formatted("%.*s", (int)news->size, news->size ? (char *)news->data : "");
    buffer_free(news);
    return text;
}

static void on_match(FreshetWorld world, const FreshetMatch *match) {
    NOTE(world.server, "%s begins with %zu; ", match->code, freshet_player_count(world));
}

static void on_seat(FreshetPlayer player) {
    FreshetSeat seat = freshet_seat(player);
    NOTE(player.server, "%s %d/%d; ", freshet_player_name(player), seat.index, seat.team);
}

static void on_queue_refused(FreshetPlayer player, const char *reason) {
    NOTE(player.server, "%s refused: %s; ", freshet_player_name(player), reason);
}

static void on_connection(FreshetPlayer player, bool connected) {
    NOTE(player.server, "%s %s; ", freshet_player_name(player), connected ? "is back" : "is away");
}

static void on_leave(FreshetPlayer player) {
    NOTE(player.server, "%s %s; ", freshet_player_name(player), freshet_leave_reason(player));
}

static void on_drain(FreshetServer *server, double seconds) {
    NOTE(server, "drain of %g; ", seconds);
}

static void on_world_end(FreshetWorld world) {
    if (world.id == freshet_home(world.server).id)
        buffer_free(freshet_server_data(world.server));
    else
        NOTE(world.server, "a match ends; ");
}

const FreshetGame tables_game = {.id = "tables",
                                 .kinds = FRESHET_KINDS({.name = "card"}),
                                 .server_data_bytes = sizeof(Buffer),
                                 .on_match = on_match,
                                 .on_seat = on_seat,
                                 .on_queue_refused = on_queue_refused,
                                 .on_connection = on_connection,
                                 .on_leave = on_leave,
                                 .on_drain = on_drain,
                                 .on_world_end = on_world_end};
