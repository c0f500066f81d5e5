/* A callback may end anything, including what it was called about. The sanitizers judge these as
 * much as the assertions do. */
#include "tests/helpers/scenario.h"

static Random source;
static double havoc_chance;
static size_t joins, leaves;

static uint32_t below(size_t limit) {
    return random_below(&source, (uint32_t)limit);
}

static void on_timer(FreshetWorld world, const FreshetTimerOptions *timer);

static void havoc(FreshetWorld world, FreshetPlayer player, FreshetEntity entity) {
    FreshetServer *server = world.server;
    if (!random_chance(&source, havoc_chance)) return;
    FreshetWorld other = freshet_world_at(server, below(freshet_world_count(server)));
    if (!player.id || !below(3))
        player = freshet_player_at(world, below(freshet_player_count(world)));
    if (!entity.id) entity = freshet_entity_at(world, below(freshet_entity_count(world)));
    switch (below(10)) {
    case 0: freshet_kick(player, "Havoc"); break;
    case 1: freshet_remove(entity); break;
    case 2: freshet_world_destroy(world); break;
    case 3: freshet_world_destroy(other); break;
    case 4: freshet_move_player(player, other, AT(50, 50)); break;
    case 5: freshet_move_player(player, freshet_world_create(server, NULL), AT(9, 9)); break;
    case 6: freshet_walk_to(freshet_spawn_avatar(player, "hero", AT(0, 0)), AT(9, 9), 0); break;
    case 7: freshet_set_owner(entity, freshet_player_at(other, 0)); break;
    case 8: freshet_send_to_viewers(entity, "landed", freshet_int(1)); break;
    default: freshet_timer_start(world, &(FreshetTimerOptions){.run = on_timer, .player = player});
    }
    havoc(world, player, entity);
}

static void on_world(FreshetWorld world) {
    havoc(world, (FreshetPlayer){0}, (FreshetEntity){0});
}

static void on_tick(FreshetWorld world) {
    if (!below(50)) on_world(world);
}

static void on_timer(FreshetWorld world, const FreshetTimerOptions *timer) {
    havoc(world, timer->player, timer->entity);
}

static void on_player(FreshetPlayer player) {
    FreshetWorld world = freshet_player_world(player);
    havoc(world.id ? world : freshet_home(player.server), player, freshet_avatar(player));
}

static void on_login(FreshetPlayer player) {
    on_player(player);
    freshet_accept(player);
}

static void on_join(FreshetPlayer player) {
    joins++;
    sandbox.on_join(player);
    on_player(player);
}

static void on_leave(FreshetPlayer player) {
    leaves++;
    on_player(player);
    cr_assert(freshet_player_data(player), "a player lasts until on_leave returns");
}

static void on_input(FreshetPlayer player, FreshetValue input) {
    on_player(player);
    sandbox.on_input(player, input);
}

static void on_arrive(FreshetEntity entity) {
    havoc(freshet_entity_world(entity), freshet_owner(entity), entity);
}

static void keep_busy(Scenario *run, Guest **guest) {
    if (!*guest || freshet_client_state((*guest)->client) == FRESHET_CLOSED) {
        if (*guest) guest_quit(*guest);
        *guest =
            scenario_add(run, &(FreshetClientOptions){.name = formatted("%zu", run->guests.count)});
    }
    freshet_client_hold_json((*guest)->client, below(2) ? "[1,0]" : "");
    for (uint32_t count = below(3); count; count--)
        freshet_client_send((*guest)->client, "act", freshet_none());
}

Test(reentry, every_callback_may_kick_remove_and_destroy) {
    FreshetGame game = sandbox;
    game.on_tick = on_tick;
    game.on_world_end = on_world;
    game.on_login = on_login;
    game.on_join = on_join;
    game.on_leave = on_leave;
    game.on_input = on_input;
    game.on_arrive = on_arrive;
    for (uint64_t seed = 0; seed < 20; seed++) {
        source = (Random){seed};
        havoc_chance = 0.5;
        Scenario *run = scenario_start(&(ScenarioOptions){.seed = seed, .game = &game});
        scenario_on_act(run, on_player);
        Guest *guests[4] = {0};
        for (int round = 0; round < 200; round++) {
            keep_busy(run, &guests[round % COUNT_OF(guests)]);
            scenario_rest(run, MILLIS(20));
        }
        havoc_chance = 0;
        scenario_rest(run, SECONDS(1));
        assert_views_match(run);
        havoc_chance = 0.5;
        scenario_stop(run);
        assert_int(leaves, joins);
    }
    assert_between(joins, 200, 2000);
}

static size_t matches_ended;

static void start_next_match(FreshetWorld world) {
    cr_assert(++matches_ended < 100, "the server never finishes stopping");
    freshet_world_create(world.server, NULL);
}

Test(reentry, a_game_that_replaces_each_ended_world_can_still_stop) {
    FreshetGame game = sandbox;
    game.on_world_end = start_next_match;
    Scenario *run = scenario_start(&(ScenarioOptions){.game = &game});
    freshet_world_destroy(freshet_world_create(run->server, NULL));
    assert_int(freshet_world_count(run->server), 2);
    scenario_stop(run);
    assert_int(matches_ended, 3);
}
