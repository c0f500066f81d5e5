#include "summit.h"

static Race *race_of(FreshetWorld world) {
    return freshet_world_data(world);
}

void race_ask_for_seat(FreshetPlayer player) {
    /* The course needs this size, whatever --world-size says. */
    FreshetMode mode = {.size = (uint32_t)summit_match_size,
                        .drop_in = true,
                        .width = WORLD_SIDE,
                        .height = WORLD_SIDE};
    FreshetValue code = freshet_member(freshet_join_args(player), "match");
    freshet_queue(player, &(FreshetMatchRequest){mode, .code = code.length ? code.as.string : ""});
}

void race_open(FreshetWorld world, const FreshetMatch *match) {
    FreshetEntity board = freshet_spawn(world, "board", (FreshetPoint){0});
    freshet_set(board, "match", freshet_string(match->code));
    *race_of(world) = (Race){course_generate(world), board};
}

void race_send_course(FreshetPlayer player) {
    const Race *race = race_of(freshet_seat(player).world);
    if (race) course_send(player, &race->course);
}

void race_enter(FreshetPlayer player) {
    FreshetEntity avatar = freshet_spawn_avatar(player, "climber", (FreshetPoint){0});
    freshet_set_view_radius(player, 2 * WORLD_SIDE);
    race_send_course(player);
    climber_line_up(avatar, &race_of(freshet_player_world(player))->course, 0);
}

static void start_round(FreshetWorld world, const FreshetTimerOptions *timer) {
    (void)timer;
    Race *race = race_of(world);
    /* A server that is stopping has waited for the last round, and does not wait for this one. */
    freshet_world_hold(world, false);
    freshet_world_hold(world, true);
    race->course = course_generate(world);
    freshet_set(race->board, "winner", freshet_string(""));
    for (size_t i = 0; i < freshet_player_count(world); i++) {
        FreshetPlayer player = freshet_player_at(world, i);
        race_send_course(player);
        climber_line_up(freshet_avatar(player), &race->course, COUNTDOWN_TICKS);
    }
}

static void reach_summit(FreshetWorld world, FreshetEntity avatar) {
    FreshetEntity board = race_of(world)->board;
    if (freshet_get(board, "winner").length) return;
    int64_t wins = freshet_get(avatar, "wins").as.integer;
    if (wins < WINS_MAX) freshet_set(avatar, "wins", freshet_int(wins + 1));
    freshet_set(board, "winner", freshet_get(avatar, "name"));
    freshet_timer_start(world,
                        &(FreshetTimerOptions){.after_seconds = (double)RESULT_TICKS / TICK_RATE,
                                               .run = start_round});
}

void race_tick(FreshetWorld world) {
    for (size_t i = freshet_entity_count(world); i--;) {
        FreshetEntity entity = freshet_entity_at(world, i);
        if (freshet_is(entity, "ball"))
            ball_tick(entity);
        else if (freshet_is(entity, "climber") &&
                 climber_tick(entity, &race_of(world)->course).ground == SUMMIT)
            reach_summit(world, entity);
    }
}
