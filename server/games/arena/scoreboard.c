#include "arena.h"

#include <stdio.h>
#include <string.h>

static Round *round_of(FreshetWorld world) {
    return &((Match *)freshet_world_data(world))->round;
}

/* Sets every row; Freshet sends only those that differ. */
void scoreboard_publish(FreshetWorld world) {
    FreshetValue cells[MATCH_SIZE_MAX][3], rows[MATCH_SIZE_MAX];
    size_t count = freshet_player_count(world);
    for (size_t i = 0; i < count; i++) {
        const Seat *seat = freshet_player_data(freshet_player_at(world, i));
        cells[i][0] = freshet_string(seat->name.text);
        cells[i][1] = freshet_int(seat->score.kills);
        cells[i][2] = freshet_int(seat->score.deaths);
        rows[i] = freshet_struct(cells[i], 3);
    }
    const Match *match = freshet_world_data(world);
    freshet_set(match->scoreboard, "rows", freshet_list(rows, count));
    freshet_set(match->scoreboard, "winner", freshet_string(match->round.winner.text));
}

void scoreboard_keep(FreshetPlayer player) {
    const Seat *seat = freshet_player_data(player);
    if (!seat->score.kills && !seat->score.deaths) return;
    Round *round = round_of(freshet_player_world(player));
    KeptScore *kept = &round->kept[round->next_kept++ % KEPT_SCORES_MAX];
    snprintf(kept->account, sizeof kept->account, "%s", freshet_player_account(player));
    kept->score = seat->score;
}

bool scoreboard_restore(FreshetPlayer player) {
    Seat *seat = freshet_player_data(player);
    Round *round = round_of(freshet_player_world(player));
    for (size_t i = 0; i < KEPT_SCORES_MAX; i++) {
        if (strcmp(round->kept[i].account, freshet_player_account(player)) != 0) continue;
        seat->score = round->kept[i].score;
        round->kept[i] = (KeptScore){0};
        return true;
    }
    return false;
}

/* A stop waits only for a round that has a score. */
void scoreboard_start_round(FreshetWorld world) {
    freshet_world_hold(world, false);
    *round_of(world) = (Round){0};
    for (size_t i = 0; i < freshet_player_count(world); i++) {
        Seat *seat = freshet_player_data(freshet_player_at(world, i));
        seat->score = (Score){0};
    }
    scoreboard_publish(world);
}

static void start_round(FreshetWorld world, const FreshetTimerOptions *timer) {
    (void)timer;
    scoreboard_start_round(world);
}

static void end_round(FreshetWorld world, FreshetPlayer winner) {
    const Seat *seat = freshet_player_data(winner);
    round_of(world)->winner = seat->name;
    freshet_send_to_world(world, "win", freshet_string(freshet_player_name(winner)));
    freshet_timer_start(
        world, &(FreshetTimerOptions){.after_seconds = SECONDS_IN(RESULT_MS), .run = start_round});
}

void scoreboard_count_kill(FreshetPlayer killer, FreshetPlayer victim) {
    FreshetWorld world = freshet_player_world(victim);
    Seat *scorer = freshet_player_data(killer), *loser = freshet_player_data(victim);
    freshet_send_to_world(world, "kill",
                          FRESHET_STRUCT_OF(freshet_string(freshet_player_name(killer)),
                                            freshet_string(freshet_player_name(victim))));
    if (loser->score.deaths < SCORE_MAX) loser->score.deaths++;
    if (scorer) freshet_world_hold(world, true);
    if (scorer && ++scorer->score.kills >= arena_settings.kills_to_win) end_round(world, killer);
    scoreboard_publish(world);
}

bool scoreboard_is_final(FreshetWorld world) {
    return round_of(world)->winner.text[0] != '\0';
}
