#include "bench/bots/leap.h"
#include "server/games/summit/state.h"
#include "server/games/summit/summit.h"
#include "support/files.h"
#include "tests/helpers/scenario.h"

static Climber climber_in(FreshetValue value) {
    return climber_of(steps_member(value, "position"), steps_member(value, "velocity"), value);
}

static const char *described(Climber climber) {
    Steps at = climber.position, pace = climber.velocity;
    return formatted("%d,%d,%d at %d,%d,%d: %d %d %d %d %d %d %d", at.x, at.y, at.z, pace.x, pace.y,
                     pace.z, climber.ground, climber.checkpoint, climber.jumps_left,
                     climber.jump_wish, climber.dash, climber.stun, climber.jump_held);
}

Test(step, the_server_moves_a_climber_as_the_page_does) {
    static Buffer text;
    cr_assert(file_read(FRESHET_VECTORS_DIR "/summit.json", &text, &(Failure){0}));
    FreshetValue vectors = parsed(buffer_text(&text)), runs = freshet_member(vectors, "runs");
    Course course = course_of(freshet_member(vectors, "course"));
    cr_assert(runs.length);
    for (const FreshetValue *run = runs.as.items; run < runs.as.items + runs.length; run++) {
        FreshetValue legs = freshet_member(*run, "legs");
        Climber climber = climber_in(freshet_member(*run, "from"));
        uint32_t tick = (uint32_t)int_member(*run, "tick");
        for (const FreshetValue *leg = legs.as.items; leg < legs.as.items + legs.length; leg++) {
            for (int ticks = int_member(*leg, "ticks"); ticks--;)
                climber_step(&climber, controls_of(freshet_member(*leg, "controls")), &course,
                             ++tick);
            assert_text(described(climber), described(climber_in(freshet_member(*leg, "to"))));
        }
    }
}

static bool can_leave(const Course *course, int platform) {
    for (uint32_t tick = 1; tick < 3000; tick += 23) {
        Climber climber = {.position = platform_at(&course->platforms[platform], tick),
                           .ground = platform,
                           .jumps_left = JUMPS};
        if (leap_succeeds(climber, (Leap){platform + 1}, course, tick)) return true;
    }
    return false;
}

Test(step, every_course_can_be_climbed_and_lies_within_its_world) {
    Scenario *run = scenario_start(&(ScenarioOptions){.seed = 1, .game = &summit_game});
    double ceiling = summit_game.world_origin.z + summit_game.world_depth;
    for (int round = 0; round < 40; round++) {
        Course course = course_generate(run->home);
        assert_between(course.platforms[SUMMIT].home.z, 20 * METRE, (ceiling - 10) * METRE);
        for (int i = 0; i < SUMMIT; i++)
            cr_assert(course.platforms[i].sort == SPRING || can_leave(&course, i),
                      "round %d, platform %d", round, i);
    }
    scenario_stop(run);
}
