#include "arena.h"

void match_login(FreshetPlayer player) {
    FreshetMode mode = {.size = (uint32_t)arena_settings.match_size,
                        .drop_in = true,
                        .width = MAP_UNITS,
                        .height = MAP_UNITS};
    FreshetValue code = freshet_member(freshet_join_args(player), "match");
    freshet_queue(player, &(FreshetMatchRequest){mode, .code = code.length ? code.as.string : ""});
}

void match_begin(FreshetWorld world, const FreshetMatch *about) {
    Match *match = freshet_world_data(world);
    map_generate(&match->map, world);
    match->scoreboard = freshet_spawn(world, "scoreboard", (FreshetPoint){0});
    freshet_set(match->scoreboard, "match", freshet_string(about->code));
    freshet_set(match->scoreboard, "goal", freshet_int(arena_settings.kills_to_win));
    for (int i = 0; i < arena_settings.drones; i++) drone_spawn(world);
    items_start(world);
    scoreboard_start_round(world);
}

void match_introduce(FreshetPlayer player) {
    const Seat *seat = freshet_player_data(player);
    const Match *match = freshet_world_data(freshet_seat(player).world);
    if (!match) return;
    freshet_send(player, "row", freshet_string(seat->name.text));
    freshet_send_blob(player, "map", &match->map, sizeof match->map);
}

void match_join(FreshetPlayer player) {
    Seat *seat = freshet_player_data(player);
    FreshetWorld world = freshet_player_world(player);
    const Match *match = freshet_world_data(world);
    seat->name = short_name_choose(world, freshet_player_name(player));

    freshet_send(player, "joined", FRESHET_STRUCT_OF(freshet_bool(scoreboard_restore(player))));
    match_introduce(player);
    freshet_watch(player, match->scoreboard, true);
    scoreboard_publish(world);
    fighter_spawn(player);
}

void match_leave(FreshetPlayer player) {
    FreshetWorld world = freshet_seat(player).world;
    if (!world.id) return;
    scoreboard_keep(player);
    freshet_move_player(player, freshet_home(player.server), (FreshetPoint){0});
    scoreboard_publish(world);
}
