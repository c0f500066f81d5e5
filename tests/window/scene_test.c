/* What the SDL window draws. */
#include "tests/helpers/scenario.h"
#include "tests/window/screen.h"

#include <math.h>

TestSuite(scene, .init = screen_open, .fini = screen_close);

Test(scene, a_bolt_is_drawn_all_the_way_to_its_target) {
    FreshetGame game = sandbox;
    game.on_arrive = freshet_remove;
    Scenario *run =
        scenario_start(&(ScenarioOptions){.game = &game, .host.sim.spawn = "1000,1000"});
    Guest *bob = scenario_join(run, "bob");
    FreshetEntity bolt = freshet_spawn(run->home, "dot", AT(900, 1000));
    freshet_walk_to(bolt, AT(1100, 1000), 1000);
    double farthest = 0;
    for (int frame = 0; frame < 50; frame++) {
        scenario_rest(run, MILLIS(10));
        farthest = fmax(farthest, screen_draw_x(bob->client, bolt.id));
    }
    assert_between(farthest, 1090, 1100);
    cr_assert(isnan(screen_draw_x(bob->client, bolt.id)));
    scenario_stop(run);
}

Test(scene, a_world_in_metres_around_zero_is_drawn_from_its_corner_at_the_figures_size) {
    FreshetGame game = sandbox_in_space(60);
    game.kinds = FRESHET_KINDS({.name = "hero", .radius = 0.5, .data_bytes = 8});
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &game, .host.sim.spawn = "-290,0,7"});
    Guest *bob = scenario_join(run, "bob");
    assert_between(screen_draw_x(bob->client, guest_avatar(bob).id), 320, 320);
    scenario_stop(run);
}
