/* The order of a tick's stages, and the simulation on its own. */
#include "tests/helpers/scenario.h"

static Buffer story;

static void tell(const char *word) {
    buffer_append_text(&story, word);
}

static void on_join(FreshetPlayer player) {
    tell(formatted("%s joins, ", freshet_player_name(player)));
}

static void on_leave(FreshetPlayer player) {
    tell(formatted("%s leaves, ", freshet_player_name(player)));
}

static void quit(FreshetPlayer player, FreshetValue args) {
    (void)args;
    tell("quit, ");
    freshet_kick(player, "Bye");
}

static void on_post(FreshetServer *server, void *data) {
    (void)server, (void)data;
    tell("post, ");
}

static void on_tick(FreshetWorld world) {
    (void)world;
    tell("tick");
}

static void ignore(Player *player) {
    (void)player;
}

static void ignore_leaving(Player *player, bool had_joined, const char *code, const char *text) {
    (void)player, (void)had_joined, (void)code, (void)text;
}

static bool always(const Player *player) {
    return player;
}

static uint64_t log_in(Simulation *sim, const char *name) {
    uint64_t id = player_create(sim, name, name, freshet_none())->id;
    inbox_add(&sim->inbox, (InboxEntry){.type = INBOX_LOGIN, .player = id});
    return id;
}

Test(pipeline, a_game_runs_from_its_inbox_alone_and_in_order) {
    const FreshetGame game = {.id = "story",
                              .kinds = FRESHET_KINDS({.name = "dot"}),
                              .commands = FRESHET_COMMANDS({.name = "quit", .run = quit}),
                              .on_join = on_join,
                              .on_leave = on_leave,
                              .on_tick = on_tick};
    Simulation sim;
    Failure failure;
    cr_assert(simulation_init(&sim, &game, &(SimulationOptions){0}, &failure), "%s", failure.text);
    sim.listener = &(ClientListener){.on_accepted = ignore,
                                     .on_world_changed = ignore,
                                     .on_leaving = ignore_leaving,
                                     .on_gone = ignore};
    sim.clients = &(ClientQueries){.is_connected = always};
    simulation_start(&sim);

    cr_assert(freshet_post(&sim, on_post, NULL));
    uint64_t ann = log_in(&sim, "ann");
    for (int i = 0; i < 2; i++)
        inbox_add(&sim.inbox, (InboxEntry){INBOX_COMMAND, ann, .command.handler = game.commands});
    inbox_add(&sim.inbox, inbox_leave(log_in(&sim, "bob"), CODE_LEFT, "Left"));
    assert_int(story.size, 0);
    simulation_run_tick(&sim);
    assert_text(buffer_text(&story),
                "ann joins, quit, ann leaves, bob joins, bob leaves, post, tick");

    simulation_end_worlds(&sim);
    simulation_free(&sim);
    buffer_free(&story);
}

static Scenario *run;
static uint64_t datagrams_at_tick;
static size_t asked, asked_late;

static uint64_t datagrams_sent(void) {
    return run ? transport_totals(run->host->sessions.transport).sent_datagrams : 0;
}

static void count_datagrams(FreshetWorld world) {
    (void)world;
    datagrams_at_tick = datagrams_sent();
}

static bool note_when_asked(FreshetPlayer player, FreshetEntity entity) {
    (void)player, (void)entity;
    asked++;
    asked_late += datagrams_sent() != datagrams_at_tick;
    return true;
}

Test(pipeline, can_see_is_asked_before_anything_of_the_tick_is_sent) {
    FreshetGame game = sandbox;
    game.on_tick = count_datagrams;
    game.can_see = note_when_asked;
    run = scenario_start(&(ScenarioOptions){.game = &game});
    scenario_spawn_dots(run, 10, 50);
    for (int i = 0; i < 9; i++) scenario_join(run, formatted("guest%d", i));
    scenario_stir_dots(run, 80);
    scenario_rest(run, SECONDS(1));
    cr_assert_gt(asked, 1000);
    assert_int(asked_late, 0);
    scenario_stop(run);
}
