/* Lag compensation: the server works out where the shooter's screen showed the target. */
#include "tests/helpers/scenario.h"

enum {
    SHOTS = 100
};

static FreshetEntity target;
static FreshetPoint rewound, present;
static bool was_seen, has_shot;

static void shoot(FreshetPlayer player) {
    was_seen = freshet_seen_at(player, target, &rewound);
    present = freshet_position(target);
    has_shot = true;
}

static void fire(Guest *guest) {
    has_shot = false;
    guest_send(guest, "act", "");
    AWAIT(guest->run, has_shot, SECONDS(5));
}

typedef struct Score {
    int hits;         /* Within half of a body's radius of what was drawn. */
    int present_hits; /* The same, without the rewind. */
} Score;

static Score score_on(LinkOptions link, size_t crowd) {
    Scenario *run =
        scenario_start(&(ScenarioOptions){.seed = 1, .host.sim.spawn = "1000,1000", .link = link});
    scenario_on_act(run, shoot);
    scenario_spawn_dots(run, crowd, 300);
    target = freshet_entity_at(run->home, 0);
    Guest *bob = scenario_join(run, "bob");
    scenario_rest(run, SECONDS(3));

    Score score = {0};
    for (int shot = 0; shot < SHOTS; shot++) {
        FreshetPoint drawn;
        for (int frame = 0; frame < 20 + shot % 30; frame++) {
            if (frame % 25 == 0) scenario_stir_dots(run, 300);
            scenario_rest(run, MILLIS(16));
            drawn = guest_draws(bob, target);
        }
        fire(bob);
        score.hits += was_seen && distance(rewound, drawn) <= 8;
        score.present_hits += distance(present, drawn) <= 8;
    }
    scenario_stop(run);
    return score;
}

Test(rewind, matches_the_screen_on_a_good_link) {
    Score score = score_on((LinkOptions){.rtt_ms = 150, .jitter_ms = 10}, 5);
    assert_int(score.hits, SHOTS);
    assert_between(score.present_hits, 0, 0.25 * SHOTS);
}

Test(rewind, matches_the_screen_on_a_slow_link) {
    Score score = score_on((LinkOptions){.rate_kbit_per_s = 32, .rtt_ms = 100}, 60);
    assert_between(score.hits, 0.9 * SHOTS, SHOTS);
}

Test(rewind, matches_the_screen_on_a_lossy_link) {
    Score score = score_on((LinkOptions){.rtt_ms = 100, .loss_percent = 15}, 5);
    assert_between(score.hits, 0.9 * SHOTS, SHOTS);
}

Test(rewind, goes_back_half_a_second_at_most_and_not_to_the_unseen) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 1200});
    scenario_on_act(run, shoot);
    target = freshet_spawn(run->home, "dot", AT(0, 0));
    Guest *bob = scenario_join(run, "bob");
    freshet_move(target, AT(50, 0));
    scenario_rest(run, SECONDS(3));
    fire(bob);
    cr_assert(was_seen);
    assert_near(rewound, AT(present.x - 25, 0), 0.2);

    target = freshet_spawn(run->home, "dot", AT(1900, 1900));
    fire(bob);
    cr_assert_not(was_seen);
    scenario_stop(run);
}

Test(rewind, finds_a_falling_target_where_it_was_drawn_at_any_tick_rate) {
    const uint32_t rates[] = {10, 240};
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        FreshetGame game = sandbox_in_space(rates[i]);
        Scenario *run = scenario_start(&(ScenarioOptions){.game = &game, .link.rtt_ms = 150});
        scenario_on_act(run, shoot);
        target = freshet_spawn(run->home, "dot", AT(-10, 0, 300));
        Guest *bob = scenario_join(run, "bob");
        freshet_launch(target, AT(-20, 0, 10), game.gravity);
        scenario_rest(run, SECONDS(3));
        FreshetPoint drawn = guest_draws(bob, target);
        fire(bob);
        cr_assert(was_seen);
        assert_near(rewound, drawn, 0.05);
        assert_between(drawn.z - present.z, 10, 35);

        guest_set_link(bob, &(LinkOptions){.rtt_ms = 1200});
        freshet_move(target, AT(0, 0, 50));
        scenario_rest(run, SECONDS(3));
        fire(bob);
        assert_near(rewound, AT(present.x, present.y, present.z - 25), 0.05);
        scenario_stop(run);
    }
}

Test(rewind, an_entity_whose_entry_was_still_on_its_way_was_not_seen) {
    Scenario *run = scenario_start(&(ScenarioOptions){.link.rtt_ms = 300});
    scenario_on_act(run, shoot);
    Guest *bob = scenario_join(run, "bob");
    target = freshet_spawn(run->home, "dot", AT(100, 100));
    fire(bob);
    cr_assert_not(was_seen);

    guest_cut(bob, LINK_DOWN);
    target = freshet_spawn(run->home, "dot", AT(100, 100));
    scenario_rest(run, SECONDS(1));
    fire(bob);
    cr_assert_not(was_seen);
    scenario_stop(run);
}
