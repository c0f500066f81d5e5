#include "scoreboard.h"

#include "arena.h"
#include "match.h"

/* As many whole UTF-8 characters as fit. */
static FreshetValue short_name(FreshetPlayer player) {
    FreshetValue name = freshet_string(freshet_player_name(player));
    if (name.length > SCORE_NAME_BYTES_MAX) name.length = SCORE_NAME_BYTES_MAX;
    while ((name.as.string[name.length] & 0xC0) == 0x80) name.length--;
    return name;
}

/* Sets every row; Freshet sends only those that differ. */
void scoreboard_publish(FreshetWorld world) {
    FreshetValue cells[MATCH_SIZE_MAX][3], rows[MATCH_SIZE_MAX];
    size_t count = freshet_player_count(world);
    for (size_t i = 0; i < count; i++) {
        FreshetPlayer player = freshet_player_at(world, i);
        const Seat *seat = freshet_player_data(player);
        cells[i][0] = short_name(player);
        cells[i][1] = freshet_int(seat->kills);
        cells[i][2] = freshet_int(seat->deaths);
        rows[i] = freshet_struct(cells[i], 3);
    }
    const Match *match = freshet_world_data(world);
    freshet_set(match->scoreboard, "rows", freshet_list(rows, count));
}

static void end_round(FreshetWorld world, FreshetPlayer winner) {
    freshet_send_to_world(world, "win", freshet_string(freshet_player_name(winner)));
    for (size_t i = 0; i < freshet_player_count(world); i++) {
        Seat *seat = freshet_player_data(freshet_player_at(world, i));
        seat->kills = seat->deaths = 0;
    }
}

void scoreboard_count_kill(FreshetPlayer killer, FreshetPlayer victim) {
    FreshetWorld world = freshet_player_world(victim);
    Seat *scorer = freshet_player_data(killer), *loser = freshet_player_data(victim);
    freshet_send_to_world(world, "kill",
                          FRESHET_STRUCT_OF(freshet_string(freshet_player_name(killer)),
                                            freshet_string(freshet_player_name(victim))));
    if (loser->deaths < SCORE_MAX) loser->deaths++;
    if (scorer && ++scorer->kills >= arena_settings.kills_to_win) end_round(world, killer);
    scoreboard_publish(world);
}
