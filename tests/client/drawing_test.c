/* What is drawn: the avatar at once, and others smoothly. */
#include "tests/helpers/scenario.h"

#include "protocol/values/value.h"

#define FRAME MILLIS(10) /* At the usual speed, an entity moves one unit in each. */

static Guest *start_on(const FreshetGame *game, LinkOptions link, FreshetClientOptions options) {
    Scenario *run = scenario_start(
        &(ScenarioOptions){.seed = 1, .game = game, .host.sim.spawn = "1000,1000", .link = link});
    options.name = "bob";
    Guest *guest = scenario_join_with(run, &options);
    guest->frame = FRAME;
    scenario_rest(run, SECONDS(2));
    return guest;
}

static Guest *start(LinkOptions link) {
    return start_on(&sandbox, link, (FreshetClientOptions){.interpolation_ms = 100});
}

/* Draws every frame for a while, and returns the longest step between two. */
static double longest_step(Guest *guest, FreshetEntity entity, Micros duration) {
    double longest = 0;
    for (Micros drawn = 0; drawn < duration; drawn += FRAME) {
        FreshetPoint before = guest_draws(guest, entity);
        scenario_rest(guest->run, FRAME);
        longest = fmax(longest, distance(before, guest_draws(guest, entity)));
    }
    return longest;
}

Test(drawing, a_walk_starts_at_once_and_ends_where_the_server_says) {
    Guest *bob = start((LinkOptions){.rtt_ms = 300});
    FreshetEntity avatar = guest_avatar(bob);
    guest_send(bob, "walk", "[1200,1000]");
    scenario_rest(bob->run, FRAME); /* A pose is as of the last frame, so this takes the next. */
    assert_at(guest_entity(bob, avatar)->pose.destination, 1200, 1000);
    longest_step(bob, avatar, MILLIS(100) - FRAME);
    assert_near(guest_draws(bob, avatar), AT(1010, 1000), 2);
    assert_at(freshet_position(avatar), 1000, 1000);

    assert_between(longest_step(bob, avatar, SECONDS(3)), 1, 1.5);
    assert_near(guest_draws(bob, avatar), AT(1200, 1000), 0.01);
    assert_at(freshet_client_view(bob->client)->center, guest_draws(bob, avatar).x, 1000);
    scenario_stop(bob->run);
}

Test(drawing, steering_answers_at_once_and_converges_on_a_lossy_link) {
    Guest *bob = start((LinkOptions){.rtt_ms = 200, .jitter_ms = 20, .loss_percent = 10});
    FreshetEntity avatar = guest_avatar(bob);
    for (int turn = 0; turn < 40; turn++) {
        double x = turn % 2 ? -1 : 1;
        guest_hold(bob, x, 0);
        const FreshetPose *pose = &guest_entity(bob, avatar)->pose;
        assert_between((pose->destination.x - pose->position.x) * x, 70, 130);
        assert_between(longest_step(bob, avatar, MILLIS(370)), 0.5, 5);
    }
    guest_hold(bob, 0, 0);
    longest_step(bob, avatar, SECONDS(2));
    assert_near(guest_draws(bob, avatar), freshet_position(avatar), 0.01);
    scenario_stop(bob->run);
}

static void refuse_to_walk(FreshetPlayer player, FreshetValue destination) {
    (void)destination;
    freshet_reject(player, "Stunned");
}

Test(drawing, a_walk_that_the_game_rejects_glides_back) {
    FreshetGame game = sandbox;
    FreshetCommand commands[] = {sandbox.commands[0], {0}};
    commands[0].run = refuse_to_walk;
    game.commands = commands;
    Guest *bob = start_on(&game, (LinkOptions){.rtt_ms = 200}, (FreshetClientOptions){0});
    guest_send(bob, "walk", "[1200,1000]");
    assert_between(longest_step(bob, guest_avatar(bob), SECONDS(2)), 1, 4);
    assert_near(guest_draws(bob, guest_avatar(bob)), AT(1000, 1000), 0.01);
    assert_text(guest_await(bob, FRESHET_EVENT_ERROR).text, "Stunned");
    scenario_stop(bob->run);
}

/* The game's own rule: twice the usual speed, and a wall at x = 1100. */
static void step_body(FreshetBody *body, const FreshetValue *input, void *data) {
    (void)data;
    double x = fmin(body->position.x + freshet_to_point(*input).x * 200 / TICKS_PER_SECOND, 1100);
    body->velocity.x = (x - body->position.x) * TICKS_PER_SECOND;
    body->position.x = x;
}

static void step_players(FreshetWorld world) {
    FreshetPlayer player = freshet_player_at(world, 0);
    FreshetBody body = {.position = freshet_position(freshet_avatar(player))};
    FreshetValue input = freshet_input(player);
    step_body(&body, &input, NULL);
    freshet_place(freshet_avatar(player), body.position, body.velocity);
}

Test(drawing, a_games_own_rule_is_replayed_over_unconfirmed_input) {
    FreshetGame game = sandbox;
    game.on_input = NULL;
    game.on_tick = step_players;
    Guest *bob =
        start_on(&game, (LinkOptions){.rtt_ms = 300}, (FreshetClientOptions){.predict = step_body});
    FreshetEntity avatar = guest_avatar(bob);
    guest_hold(bob, 1, 0);
    longest_step(bob, avatar, MILLIS(100));
    assert_near(guest_draws(bob, avatar), AT(1020, 1000), 6);
    for (int frame = 0; frame < 150; frame++) {
        assert_between(longest_step(bob, avatar, FRAME), 0, 3);
        assert_between(guest_draws(bob, avatar).x, 1000, 1101);
    }
    assert_near(guest_draws(bob, avatar), AT(1100, 1000), 0.5);
    scenario_stop(bob->run);
}

static FreshetEntity spawn_dot_for(Guest *guest) {
    FreshetEntity dot = freshet_spawn(guest->run->home, "dot", AT(1000, 1000));
    AWAIT(guest->run, guest_sees(guest, dot), SECONDS(5));
    return dot;
}

Test(drawing, others_follow_their_true_path_a_little_in_the_past) {
    Guest *bob = start((LinkOptions){.rtt_ms = 100, .jitter_ms = 10});
    FreshetEntity dot = spawn_dot_for(bob);
    for (int turn = 0; turn < 20; turn++) {
        freshet_move(dot, AT(turn % 2 ? -100 : 100, 0));
        assert_between(longest_step(bob, dot, MILLIS(500)), 0.9, 1.25);
        assert_between(distance(guest_draws(bob, dot), freshet_position(dot)), 12, 19);
    }
    scenario_stop(bob->run);
}

/* Turns the dot at odd moments, and returns the delay that the guest has come to. */
static double delay_after_turns(Guest *guest, FreshetEntity dot, int turns) {
    for (int turn = 0; turn < turns; turn++) {
        freshet_move(dot, AT(turn % 2 ? -100 : 100, 0));
        assert_between(longest_step(guest, dot, MILLIS(110)), 0, 8);
    }
    return freshet_client_stats(guest->client)->interpolation_ms;
}

Test(drawing, the_delay_follows_the_link) {
    LinkOptions link = {.rtt_ms = 200};
    Guest *bob = start_on(&sandbox, link, (FreshetClientOptions){0});
    FreshetEntity dot = spawn_dot_for(bob);
    scenario_rest(bob->run, SECONDS(1));
    assert_between(delay_after_turns(bob, dot, 50), 35, 70);
    link.jitter_ms = 60;
    guest_set_link(bob, &link);
    assert_between(delay_after_turns(bob, dot, 50), 85, 200);
    scenario_heal(bob->run);
    assert_between(delay_after_turns(bob, dot, 200), 35, 70);
    scenario_stop(bob->run);
}

Test(drawing, a_smoothed_field_is_shown_on_the_timeline_of_the_pose) {
    FreshetGame game = sandbox;
    game.kinds = FRESHET_KINDS(
        sandbox.kinds[0],
        {.name = "dot",
         .fields = FRESHET_FIELDS({.name = "x", .type = FRESHET_NUMBER, .smoothed = true}),
         .data_bytes = sandbox.kinds[0].data_bytes});
    Guest *bob = start_on(&game, (LinkOptions){.rtt_ms = 100}, (FreshetClientOptions){0});
    FreshetEntity dot = spawn_dot_for(bob);
    freshet_move(dot, AT(100, 0));
    for (int frame = 0; frame < 150; frame++) {
        freshet_set(dot, "x", freshet_number(freshet_position(dot).x));
        scenario_rest(bob->run, FRAME);
        const FreshetEntityState *state = guest_entity(bob, dot);
        if (frame < 50) continue;
        assert_between(freshet_member(state->shown, "x").as.number - state->pose.position.x, -2, 2);
        assert_between(freshet_member(state->fields, "x").as.number - state->pose.position.x, 2,
                       12);
    }
    scenario_stop(bob->run);
}

Test(drawing, a_late_update_is_glided_into) {
    Guest *bob = start((LinkOptions){.rtt_ms = 100});
    FreshetEntity dot = spawn_dot_for(bob);
    freshet_move(dot, AT(100, 0));
    longest_step(bob, dot, SECONDS(1));
    guest_black_out(bob, MILLIS(400));
    freshet_move(dot, AT(-100, 0));
    assert_between(longest_step(bob, dot, SECONDS(2)), 2, 15); /* It was some 100 units off. */
    assert_between(distance(guest_draws(bob, dot), freshet_position(dot)), 12, 19);
    scenario_stop(bob->run);
}

Test(drawing, a_teleport_is_not_smoothed_even_when_a_walk_follows_it) {
    Guest *bob = start((LinkOptions){.rtt_ms = 100});
    FreshetEntity entities[] = {spawn_dot_for(bob), guest_avatar(bob)};
    for (size_t i = 0; i < COUNT_OF(entities); i++) {
        freshet_teleport(entities[i], AT(1000, 1200));
        freshet_walk_to(entities[i], AT(1005, 1200), 0);
        assert_between(longest_step(bob, entities[i], SECONDS(1)), 199, 201);
        assert_at(guest_draws(bob, entities[i]), 1005, 1200);
    }
    scenario_stop(bob->run);
}

static const FreshetEntityState *visible(Guest *guest, FreshetEntity entity) {
    for (size_t i = 0; i < freshet_client_visible_count(guest->client); i++)
        if (freshet_client_visible_at(guest->client, i)->id == entity.id)
            return freshet_client_visible_at(guest->client, i);
    return NULL;
}

Test(drawing, a_bolt_is_visible_from_the_muzzle_to_its_target) {
    FreshetGame game = sandbox;
    game.on_arrive = freshet_remove;
    Guest *bob = start_on(&game, (LinkOptions){.rtt_ms = 60}, (FreshetClientOptions){0});
    FreshetEntity bolt = freshet_spawn(bob->run->home, "dot", AT(1000, 1000));
    freshet_walk_to(bolt, AT(1400, 1000), 1000);
    AWAIT(bob->run, visible(bob, bolt), SECONDS(1));
    assert_between(visible(bob, bolt)->pose.position.x, 1000, 1011);

    int frames = 0, frames_after_leave = 0;
    double x = 0;
    for (; visible(bob, bolt); scenario_rest(bob->run, FRAME), frames++) {
        x = visible(bob, bolt)->pose.position.x;
        frames_after_leave += !guest_sees(bob, bolt);
    }
    assert_between(x, 1390, 1400);
    assert_between(frames, 39, 43);
    assert_between(frames_after_leave, 5, 12);
    cr_assert(visible(bob, guest_avatar(bob)) && !freshet_client_visible_at(bob->client, 1));
    scenario_stop(bob->run);
}

Test(drawing, an_entity_that_always_turns_stays_on_its_path_at_a_long_delay) {
    Guest *bob =
        start_on(&sandbox, (LinkOptions){0}, (FreshetClientOptions){.interpolation_ms = 1000});
    FreshetEntity dot = spawn_dot_for(bob);
    FreshetPoint path[100];
    for (unsigned turn = 0; turn < COUNT_OF(path); turn++) {
        path[turn] = freshet_position(dot);
        FreshetPoint drawn = guest_draws(bob, dot);
        if (turn >= 20) assert_near(drawn, path[turn - 20], 15);
        freshet_move(dot, AT(300 * cos(turn / 5.0), 300 * sin(turn / 5.0)));
        scenario_rest(bob->run, MILLIS(50));
    }
    scenario_stop(bob->run);
}
