#include "server/game/simulation.h"

#include "protocol/bounds.h"
#include "protocol/values/conform.h"
#include "protocol/values/value.h"
#include "server/game/calls.h"

enum {
    LOG_LINES_PER_SECOND = 1,
    LOG_LINES_BURST = 20
};

static uint32_t first_set(uint32_t given, uint32_t of_game, uint32_t fallback) {
    return given ? given : of_game ? of_game : fallback;
}

static bool settle_options(Simulation *sim, Failure *failure) {
    SimulationOptions *options = &sim->options;
    const FreshetGame *game = sim->game;
    options->world_size = first_set(options->world_size, game->world_size,
                                    MIN(8192, space_side_units_max(&sim->schema->space)));
    options->view_radius = first_set(options->view_radius, game->view_radius, 2400);
    if (!options->backlog_mib_max) options->backlog_mib_max = BACKLOG_MEMORY_MIB_DEFAULT;
    if (!options->spawn) options->spawn = game->spawn ? game->spawn : "100,100";
    if (options->world_size > WORLD_UNITS_MAX || options->view_radius > 2 * WORLD_UNITS_MAX)
        return fail(failure, "world_size is %d at most, and view_radius twice that",
                    WORLD_UNITS_MAX);
    return worlds_plan(sim, &(FreshetWorldOptions){0}, &(Space){0}, failure) &&
           spawn_rule_parse(options->spawn, &sim->worlds.spawn, failure);
}

typedef ARRAY(FreshetField) Fields;

/* Returns the name of one that has no function, or NULL. */
static const char *list_commands(const FreshetCommand *command, Fields *fields) {
    const char *without_run = NULL;
    for (; command && command->name; command++) {
        FreshetField field = command->args;
        field.name = command->name;
        field.answer = command->answer.type ? &command->answer : NULL;
        ARRAY_PUSH(*fields, field);
        if (!command->run) without_run = command->name;
    }
    ARRAY_PUSH(*fields, (FreshetField){0});
    return without_run;
}

/* Clients get each player field as an event. */
static void list_events(const FreshetGame *game, Fields *fields) {
    for (const FreshetField *event = game->events; event && event->name; event++)
        ARRAY_PUSH(*fields, *event);
    for (const FreshetField *own = game->player_fields; own && own->name; own++) {
        FreshetField event = *own;
        event.saved = event.owner_only = false;
        ARRAY_PUSH(*fields, event);
    }
    ARRAY_PUSH(*fields, (FreshetField){0});
}

static bool check_player_fields(Simulation *sim, Failure *failure) {
    const FreshetSchema *game = &sim->schema->game;
    size_t count = field_count(sim->game->player_fields);
    sim->player_fields = game->events + sim->schema->event_count - count;
    if (count > FIELDS_MAX) return fail(failure, "there are %d at most", FIELDS_MAX);
    for (const FreshetField *own = sim->player_fields; own->name; own++) {
        if (!own->type || own->expires_ms || field_holds_entity(own))
            return fail(failure, "%s: needs a type that holds no entity, and cannot expire",
                        own->name);
        for (size_t i = 0; i < sim->schema->kind_count; i++) {
            const FreshetField *same = field_named(game->kinds[i].fields, own->name);
            if (same && same->saved)
                return fail(failure, "%s: '%s' has a saved field of that name", own->name,
                            game->kinds[i].name);
        }
    }
    return true;
}

/* Requests are checked as commands are, in a schema that no client sees. */
static bool compile_requests(Simulation *sim, Failure *failure) {
    Fields requests = {0};
    const char *without_run = list_commands(sim->game->requests, &requests);
    sim->request_schema = schema_create(&(FreshetSchema){.id = sim->game->id,
                                                         .kinds = FRESHET_KINDS({.name = "none"}),
                                                         .commands = requests.items},
                                        failure);
    free(requests.items);
    return sim->request_schema &&
           (!without_run || fail(failure, "%s: needs a run function", without_run));
}

static bool compile_schema(Simulation *sim, Failure *failure) {
    const FreshetGame *game = sim->game;
    Fields commands = {0}, events = {0};
    const char *without_run = list_commands(game->commands, &commands);
    list_events(game, &events);
    sim->schema = schema_create(&(FreshetSchema){.id = game->id,
                                                 .version = game->version,
                                                 .tick_rate = game->tick_rate,
                                                 .axes = game->axes,
                                                 .resolution = game->resolution,
                                                 .gravity = game->gravity,
                                                 .rotation = game->rotation,
                                                 .input_per_tick = game->input_per_tick,
                                                 .kinds = game->kinds,
                                                 .commands = commands.items,
                                                 .events = events.items,
                                                 .input = game->input,
                                                 .join = game->join},
                                failure);
    free(commands.items);
    free(events.items);
    if (!sim->schema) return false;
    if (without_run) return fail(failure, "commands: %s: needs a run function", without_run);
    if (!check_player_fields(sim, failure)) return fail_within(failure, "player_fields");
    if (!compile_requests(sim, failure)) return fail_within(failure, "requests");
    size_t size_bytes = schema_encode(sim->schema, &sim->scratch).size;
    return size_bytes <= SCHEMA_BYTES_MAX ||
           fail(failure, "the schema takes %zu bytes, and may take %d", size_bytes,
                SCHEMA_BYTES_MAX);
}

bool simulation_init(Simulation *sim, const FreshetGame *game, const SimulationOptions *options,
                     Failure *failure) {
    *sim = (Simulation){.game = game,
                        .options = *options,
                        .inbox.lock = PTHREAD_MUTEX_INITIALIZER,
                        .universe.tick = MAX(options->first_tick, 1),
                        .worlds.seeds = {options->seed},
                        .filter = {game->can_see ? call_can_see : NULL, sim},
                        .log_limit = rate_limit(LOG_LINES_PER_SECOND, LOG_LINES_BURST)};
    if (!compile_schema(sim, failure) || !settle_options(sim, failure))
        return fail_within(failure, "the game is not valid");
    sim->timers.tick_rate = sim->schema->space.tick_rate;
    sim->outboxes.memory_bytes_max = (size_t)sim->options.backlog_mib_max << 20;
    value_assign(&sim->zero_input, value_zero(&sim->schema->game.input, &sim->call_arena));
    return true;
}

void simulation_start(Simulation *sim) {
    if (sim->game->server_data_bytes) sim->data = allocate(1, sim->game->server_data_bytes);
    sim->worlds.home = worlds_add(sim, &(FreshetWorldOptions){0}, &(Failure){0});
    call_on_start(sim);
}

static void run_request(Simulation *sim, const GameRequest *request) {
    Player *account = request->account;
    sim->callback.absent = account && account->character.is_absent ? account : NULL;
    call_command(sim, account, &request->command);
    sim->callback.absent = NULL;
}

static void apply(Simulation *sim, const InboxEntry *entry) {
    Player *player = player_with_id(sim, entry->player);
    if (entry->player && !player) return; /* An earlier entry has ended the player. */
    switch (entry->type) {
    case INBOX_LOGIN: player_log_in(sim, player); break;
    case INBOX_COMMAND: player_run_command(sim, player, &entry->command); break;
    case INBOX_INPUT: input_receive(sim, player, entry->input); break;
    case INBOX_CONNECTION: player_check_connection(sim, player); break;
    case INBOX_RESET: player_refill_outbox(sim, player); break;
    case INBOX_REFUSAL:
        if (player->state == PLAYER_AWAITING_GAME)
            player_dismiss(sim, player, entry->end.code, entry->end.text);
        break;
    case INBOX_LEAVE: player_remove(sim, player, entry->end.code, entry->end.text); break;
    case INBOX_DRAIN:
        call_on_drain(sim, entry->drain_seconds);
        sim->draining = true;
        break;
    case INBOX_POST: call_post(sim, entry->post); break;
    case INBOX_REQUEST: run_request(sim, &entry->request); break;
    case INBOX_ANSWER: call_answer(sim, &entry->answer); break;
    case INBOX_MESSAGE: call_on_message(sim, entry->message); break;
    }
}

void simulation_apply_inbox(Simulation *sim) {
    for (InboxEntry entry; inbox_take(&sim->inbox, &entry);) apply(sim, &entry);
}

void simulation_deliver(Simulation *sim, InboxEntry entry) {
    inbox_add(&sim->inbox, entry);
    simulation_apply_inbox(sim);
}

void simulation_run_tick(Simulation *sim) {
    inbox_collect_posts(&sim->inbox, false);
    simulation_apply_inbox(sim);
    inputs_begin_tick(sim);
    sim->is_ticking = true;
    for (DueTimer timer; timers_take_due(&sim->timers, sim->universe.tick, &timer);)
        call_timer(sim, &timer);
    worlds_tick(sim);
    sim->is_ticking = false;
    open_calls_expire(sim);
}

void simulation_begin_next_tick(Simulation *sim) {
    sim->universe.tick++;
    worlds_advance(sim);
}

void simulation_remove_players(Simulation *sim, const char *code, const char *text) {
    sim->stopping = true;
    while (sim->players.count)
        simulation_deliver(sim, inbox_leave(sim->players.items[0]->id, code, text));
}

/* Posts end first, because nothing would run them while on_stop joins a thread. */
void simulation_stop(Simulation *sim) {
    inbox_collect_posts(&sim->inbox, true);
    simulation_apply_inbox(sim);
    store_flush(sim->saves.store); /* The game gets its answers before it ends. */
    call_on_stop(sim);
    store_flush(sim->saves.store);
    open_calls_end_all(sim);
}

void simulation_end_worlds(Simulation *sim) {
    const Worlds *worlds = &sim->worlds;
    while (worlds->list.count) worlds_end(sim, worlds->list.items[worlds->list.count - 1]);
}

void simulation_free(Simulation *sim) {
    inbox_free(&sim->inbox);
    callback_scope_free(&sim->callback);
    worlds_free(&sim->worlds);
    timers_free(&sim->timers);
    outboxes_free(&sim->outboxes);
    open_calls_free(&sim->open_calls);
    decoder_free(&sim->saves.decoder);
    decoder_free(&sim->saves.game_decoder);
    decoder_free(&sim->saves.field_decoder);
    arena_free(&sim->saves.arena);
    arena_free(&sim->saves.field_arena);
    buffer_free(&sim->saves.scratch);
    value_release(&sim->zero_input);
    schema_destroy(sim->schema);
    schema_destroy(sim->request_schema);
    universe_free(&sim->universe);
    handles_free(&sim->player_ids);
    arena_free(&sim->call_arena);
    buffer_free(&sim->scratch);
    free(sim->players.items);
    free(sim->leaving.items);
    free(sim->players_with_input.items);
    free(sim->receivers.items);
    free(sim->neighbors.items);
    free(sim->near_views.items);
    free(sim->lent.items);
    free(sim->data);
}

bool simulation_may_log(Simulation *sim) {
    return rate_limit_take(&sim->log_limit,
                           ticks_duration((int64_t)sim->universe.tick, simulation_tick_rate(sim)));
}
