#include "bench/battle/game.h"

#include "bench/battle/load.h"
#include "bench/process/commands.h"
#include "server/games/nanommo/nanommo.h"

#include <string.h>

static const FreshetField FLOW[] = {
    {.name = "per_minute", .type = FRESHET_INT, .max = EVENTS_PER_MINUTE_MAX},
    {.name = "bytes", .type = FRESHET_INT, .max = EVENT_BYTES_MAX},
    {0}};

static const FreshetField JOIN[] = {{.name = "listens", .type = FRESHET_BOOL},
                                    {.name = "reliable", .type = FRESHET_STRUCT, .members = FLOW},
                                    {.name = "expiring", .type = FRESHET_STRUCT, .members = FLOW},
                                    {0}};

/* One flow to one player, for as long as the player stays. */
typedef struct Feed {
    const char *event;
    EventFlow flow;
    uint64_t next_number;
} Feed;

static void send_due(FreshetWorld world, const FreshetTimerOptions *timer) {
    Feed *feed = timer->data;
    uint8_t payload[EVENT_BYTES_MAX] = {0};
    for (; flow_tick_of(feed->flow, feed->next_number) <= freshet_tick(world.server);
         feed->next_number++) {
        memcpy(payload, &feed->next_number, sizeof feed->next_number);
        freshet_send(timer->player, feed->event, freshet_bytes(payload, feed->flow.size_bytes));
    }
}

/* nanommo's own data comes first in a player's. */
static Feed *feeds_of(FreshetPlayer player) {
    size_t skipped = (nanommo.player_data_bytes + sizeof(Feed) - 1) / sizeof(Feed);
    return (Feed *)freshet_player_data(player) + skipped;
}

static void start_feed(FreshetPlayer player, EventClass kind) {
    FreshetValue asked = freshet_member(freshet_join_args(player), EVENT_CLASS_NAMES[kind]);
    EventFlow flow = {(uint32_t)freshet_member(asked, "per_minute").as.integer,
                      (uint32_t)freshet_member(asked, "bytes").as.integer};
    if (!flow.per_minute) return;
    Feed *feed = &feeds_of(player)[kind];
    *feed =
        (Feed){EVENT_CLASS_NAMES[kind], flow, flow_first_from(flow, freshet_tick(player.server))};
    freshet_timer_start(freshet_player_world(player),
                        &(FreshetTimerOptions){.every_seconds = 1.0 / FRESHET_TICKS_PER_SECOND,
                                               .run = send_due,
                                               .player = player,
                                               .data = feed});
}

static void join(FreshetPlayer player) {
    if (!freshet_member(freshet_join_args(player), "listens").as.boolean) {
        nanommo.on_join(player);
        return;
    }
    FreshetPoint size = freshet_world_size(freshet_player_world(player));
    freshet_look_at(player, (FreshetPoint){size.x / 2, size.y / 2});
    for (EventClass kind = 0; kind < EVENT_CLASSES; kind++) start_feed(player, kind);
}

FreshetGame battle_game(void) {
    static _Thread_local FreshetField events[] = {
        {0}, /* For nanommo's chat. */
        {.name = "reliable", .type = FRESHET_BYTES, .max_length = EVENT_BYTES_MAX},
        {.name = "expiring",
         .type = FRESHET_BYTES,
         .max_length = EXPIRING_BYTES,
         .expires_ms = EXPIRES_MS},
        {0}};
    events[0] = nanommo.events[0];
    FreshetGame game = nanommo;
    game.id = "battle";
    game.events = events;
    game.join.members = JOIN;
    game.player_data_bytes += (EVENT_CLASSES + 1) * sizeof(Feed);
    game.on_join = join;
    game.in_cluster = NULL;
    return game;
}

int battle_command(int argc, char **argv) {
    static char program[] = "freshet-bench battle";
    FreshetGame game = battle_game();
    argv[0] = program;
    return freshet_main(argc, argv, &game);
}
