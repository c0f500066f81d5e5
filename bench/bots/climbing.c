#include "bench/bots/climbing.h"

#include "server/games/summit/state.h"
#include "server/games/summit/summit.h"

#include <string.h>

#define RASHNESS 0.03 /* The chance of a leap that would not have succeeded in the trial. */

static void predict(FreshetBody *body, const FreshetValue *input, void *data) {
    ClimbingBot *player = data;
    if (!player->has_course) return;
    Climber climber = climber_of(steps_of(body->position, METRE),
                                 steps_of(body->velocity, SPEED_SCALE), body->fields);
    body->teleported = climber_step(&climber, controls_of(*input), &player->course, body->tick);
    body->position = point_of(climber.position, METRE);
    body->velocity = point_of(climber.velocity, SPEED_SCALE);
    freshet_body_set(body, "jump_held", freshet_bool(climber.jump_held));
#define WRITE(name) freshet_body_set(body, #name, freshet_int(climber.name));
    CLIMBER_COUNTS(WRITE)
    player->has_climber = true;
    player->climber = climber;
    player->tick = body->tick;
}

FreshetClientOptions climbing_bot_options(ClimbingBot *player) {
    return (FreshetClientOptions){.game = summit_game.id,
                                  .game_version = summit_game.version,
                                  .predict = predict,
                                  .predict_data = player};
}

static Micros later(ClimbingBot *player, Micros now, double least_seconds, double most_seconds) {
    return now + from_seconds(random_between(&player->bot->random, least_seconds, most_seconds));
}

static Leap spot_on(ClimbingBot *player, int platform) {
    double x = random_between(&player->bot->random, -0.4, 0.4);
    return (Leap){platform, x, random_between(&player->bot->random, -0.4, 0.4)};
}

/* It strolls about after each landing, and then until the next platform is in reach. */
static void plan(ClimbingBot *player, Micros now) {
    int ground = player->climber.ground;
    if (player->leaps && (ground >= player->leap.target || ground < player->leap.target - 1)) {
        player->leaps = false;
        player->stroll_at = now;
        player->leap_at = later(player, now, 0.1, 1.4 + player->dawdling_seconds);
    }
    if (player->leaps) return;
    if (now >= player->stroll_at || player->leap.target != ground) {
        player->leap = spot_on(player, ground);
        player->stroll_at = later(player, now, 0.2, 0.6);
    }
    if (now < player->leap_at || ground >= SUMMIT - player->never_wins) return;
    Leap leap = spot_on(player, ground + 1);
    player->leap_at = later(player, now, 0.1, 0.2);
    player->leaps = leap_succeeds(player->climber, leap, &player->course, player->tick) ||
                    random_chance(&player->bot->random, RASHNESS);
    if (player->leaps) player->leap = leap;
}

static void move(ClimbingBot *player, Micros now) {
    const Climber *climber = &player->climber;
    if (climber->ground != IN_AIR) plan(player, now);
    /* One who is knocked off a platform tries to get back on it. */
    Controls controls = player->leaps || climber->ground == IN_AIR
                            ? leap_controls(climber, &player->leap, &player->course, player->tick)
                            : leap_run_up(climber, player->leap, &player->course, player->tick);
    controls.jump &= !player->held.jump && !player->keeps_off;
    FreshetResult result = freshet_client_hold(
        player->bot->client,
        FRESHET_STRUCT_OF(freshet_number(controls.x), freshet_number(controls.y),
                          freshet_bool(controls.jump), freshet_bool(controls.dash)));
    player->presses += result == FRESHET_OK && controls.jump;
    player->held = controls;
}

/* One on the move is the harder shot. */
static bool is_target(const ClimbingBot *player, const FreshetEntityState *entity) {
    if (entity->owned || strcmp(entity->kind->name, "climber") != 0 || entity->pose.speed == 0)
        return false;
    FreshetPoint from = point_of(player->climber.position, METRE), to = entity->pose.position;
    return hypot(hypot(to.x - from.x, to.y - from.y), to.z - from.z) <= THROW_RANGE;
}

static void throw_ball(ClimbingBot *player, Micros now) {
    FreshetClient *client = player->bot->client;
    FreshetEntityState chosen = {0};
    uint32_t candidates = 0;
    for (size_t i = 0; i < freshet_client_visible_count(client); i++) {
        const FreshetEntityState *entity = freshet_client_visible_at(client, i);
        if (is_target(player, entity) && !random_below(&player->bot->random, ++candidates))
            chosen = *entity;
    }
    FreshetPoint at = chosen.pose.position;
    FreshetValue aim =
        FRESHET_STRUCT_OF(freshet_number(at.x), freshet_number(at.y),
                          freshet_number(at.z + CHEST_HEIGHT), freshet_reference(chosen.id));
    if (!chosen.id || freshet_client_send(client, "throw", aim) != FRESHET_OK) return;
    double soonest = (double)THROW_CYCLE_TICKS / TICK_RATE;
    player->aimed_at = chosen.id;
    player->throw_at = player->is_eager ? later(player, now, soonest, 1.2 * soonest)
                                        : later(player, now, 3 * soonest, 9 * soonest);
}

bool climbing_bot_update(ClimbingBot *player, Micros now) {
    FreshetClient *client = player->bot->client;
    for (const FreshetEvent *event; (event = freshet_client_poll(client));) {
        bot_on_event(player->bot, event);
        if (event->type != FRESHET_EVENT_MESSAGE || strcmp(event->name, "course") != 0) continue;
        player->course = course_of(event->value);
        player->has_course = true;
    }
    player->aimed_at = 0;
    if (now < player->frame_at) return false;
    player->frame_at = MAX(player->frame_at, now - CLIMBING_FRAME / 2) + CLIMBING_FRAME;
    /* Asking for the avatar brings the prediction up to now. */
    if (!freshet_client_entity(client, freshet_client_view(client)->avatar) || !player->has_climber)
        return false;
    move(player, now);
    if (now >= player->throw_at && !player->keeps_off) throw_ball(player, now);
    return true;
}
