#include "summit.h"

#include <math.h>

enum {
    EARLY_TICKS_MAX = 20, /* A network bunches evenly spaced throws. The next then waits longer. */
    RANGE_SLACK = 4,      /* The thrower moves on while a lost command is sent again. */
    BEND_TICKS = 9,       /* Each bend is a record. */
    STRAY_TICKS = 24      /* How far past its aim a ball that was aimed at nobody flies. */
};

static double distance(FreshetPoint a, FreshetPoint b) {
    return hypot(hypot(a.x - b.x, a.y - b.y), a.z - b.z);
}

static FreshetPoint raised(FreshetPoint point, double metres) {
    return (FreshetPoint){point.x, point.y, point.z + metres};
}

static FreshetPoint ahead(FreshetPoint point, FreshetPoint velocity, double seconds) {
    return (FreshetPoint){point.x + velocity.x * seconds, point.y + velocity.y * seconds,
                          point.z + velocity.z * seconds};
}

/* The velocity at which a falling ball gets there in time. */
static FreshetPoint lob(FreshetPoint from, FreshetPoint to, double ticks) {
    double seconds = ticks / TICK_RATE;
    double fall = summit_game.gravity.z * (ticks + 1) / (2 * TICK_RATE);
    return (FreshetPoint){(to.x - from.x) / seconds, (to.y - from.y) / seconds,
                          (to.z - from.z) / seconds - fall};
}

/* Lag compensation: whether the thrower's screen showed the rival at `aim`. */
static bool was_at(FreshetPlayer thrower, FreshetEntity rival, FreshetPoint aim) {
    FreshetPoint seen;
    return freshet_is(rival, "climber") && freshet_owner(rival).id != thrower.id &&
           freshet_seen_at(thrower, rival, &seen) &&
           distance(raised(seen, CHEST_HEIGHT), aim) < AIM_RADIUS;
}

void ball_throw(FreshetPlayer player, FreshetValue args) {
    FreshetEntity thrower = freshet_avatar(player);
    Cooldowns *cooldowns = freshet_entity_data(thrower);
    uint64_t now = freshet_tick(player.server);
    FreshetPoint from = raised(freshet_position(thrower), CHEST_HEIGHT);
    FreshetPoint aim = freshet_to_point(args);
    FreshetValue rival = freshet_member(args, "rival");
    bool is_early = now + EARLY_TICKS_MAX < cooldowns->throws_at;
    if (is_early || distance(from, aim) > THROW_RANGE + RANGE_SLACK) {
        freshet_reject(player, is_early ? "Your next ball is not ready" : "That is out of range");
        return;
    }
    cooldowns->throws_at =
        (now > cooldowns->throws_at ? now : cooldowns->throws_at) + THROW_CYCLE_TICKS;

    FreshetEntity ball = freshet_spawn(freshet_player_world(player), "ball", from);
    freshet_set_owner(ball, player);
    if (was_at(player, freshet_entity_by_id(player.server, rival.as.entity), aim))
        freshet_set(ball, "target", rival);
    freshet_launch(ball, lob(from, aim, FLIGHT_TICKS), summit_game.gravity);
    *(Ball *)freshet_entity_data(ball) = (Ball){now + FLIGHT_TICKS};
}

static void strike(FreshetEntity ball, FreshetEntity target) {
    FreshetEntity thrower = freshet_avatar(freshet_owner(ball));
    FreshetPoint from = freshet_position(thrower), to = freshet_position(target);
    bool knocked = climber_knock(target, atan2(to.y - from.y, to.x - from.x));
    freshet_send_to_viewers(target, "hit",
                            FRESHET_STRUCT_OF(freshet_reference(thrower.id),
                                              freshet_reference(target.id), freshet_bool(knocked)));
    freshet_remove(ball);
}

/* A well-aimed ball bends towards its target, so that a hit does not depend on anybody's delay. */
static void chase(FreshetEntity ball, FreshetEntity target, int64_t ticks_left) {
    FreshetPoint pace = freshet_velocity(target);
    FreshetPoint goal = ahead(raised(freshet_position(target), CHEST_HEIGHT),
                              (FreshetPoint){pace.x, pace.y, 0}, (double)ticks_left / TICK_RATE);
    freshet_launch(ball, lob(freshet_position(ball), goal, (double)ticks_left),
                   summit_game.gravity);
}

static FreshetEntity touched(FreshetEntity ball) {
    FreshetEntity near[2];
    size_t count =
        freshet_nearby(freshet_entity_world(ball), raised(freshet_position(ball), -CHEST_HEIGHT),
                       AIM_RADIUS, "climber", near, 2);
    for (size_t i = 0; i < count; i++)
        if (freshet_owner(near[i]).id != freshet_owner(ball).id) return near[i];
    return (FreshetEntity){0};
}

void ball_tick(FreshetEntity ball) {
    const Ball *data = freshet_entity_data(ball);
    int64_t ticks_left = (int64_t)(data->lands_at - freshet_tick(ball.server));
    FreshetEntity target = freshet_entity_by_id(ball.server, freshet_get(ball, "target").as.entity);
    if (target.id && ticks_left > 0) {
        if (ticks_left % BEND_TICKS == 0) chase(ball, target, ticks_left);
        return;
    }
    if (!target.id) target = touched(ball);
    if (target.id)
        strike(ball, target);
    else if (ticks_left < -STRAY_TICKS)
        freshet_remove(ball);
}
