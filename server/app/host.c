#include "server/app/host.h"

#include "server/world/movement.h"
#include "support/c_locale.h"
#include "support/log.h"

#include <math.h>
#include <string.h>

#define GRACE_DEFAULT SECONDS(40)
/* Then the network is served, however much is left to make up. */
#define CATCH_UP_TIME MILLIS(20)

enum {
    CATCH_UP_TICKS_MAX = 3 * TICKS_PER_SECOND,
    SLOW_TICKS_MAX = 2,
    PLAYER_CHECK_TICKS = 12,
    MISUSE_LINES_PER_SECOND = 1,
    MISUSE_LINES_BURST = 20
};

bool spawn_rule_parse(const char *text, SpawnRule *rule, Failure *failure) {
    *rule = (SpawnRule){.random = !strcmp(text, "random")};
    if (rule->random) return true;
    char *comma, *end = NULL;
    rule->point.x = c_strtod(text, &comma);
    if (comma != text && *comma == ',') rule->point.y = c_strtod(comma + 1, &end);
    return (end && end != comma + 1 && !*end && isfinite(rule->point.x + rule->point.y)) ||
           fail(failure, "spawn takes X,Y or 'random', not '%s'", text);
}

static uint32_t first_set(uint32_t given, uint32_t of_game, uint32_t fallback) {
    return given ? given : of_game ? of_game : fallback;
}

static bool settle_options(Host *host, Failure *failure) {
    HostOptions *options = &host->options;
    const FreshetGame *game = host->game;
    options->players_max = first_set(options->players_max, 0, 4000);
    options->connections_max = first_set(options->connections_max, 0, TRANSPORT_PEERS_MAX);
    options->world_size = first_set(options->world_size, game->world_size, 8192);
    options->view_radius = first_set(options->view_radius, game->view_radius, 2400);
    options->view_entities_max = first_set(options->view_entities_max, 0, 2048);
    options->sends_per_second = first_set(options->sends_per_second, 0, 20);
    options->client_kbit_per_s_max = first_set(options->client_kbit_per_s_max, 0, 8000);
    options->backlog_mib_max = first_set(options->backlog_mib_max, 0, BACKLOG_MEMORY_MIB_DEFAULT);
    options->first_tick = MAX(options->first_tick, 1);
    if (!options->grace) options->grace = GRACE_DEFAULT;
    if (!options->spawn) options->spawn = game->spawn ? game->spawn : "100,100";
    if (options->world_size > WORLD_UNITS_MAX || options->view_radius > 2 * WORLD_UNITS_MAX)
        return fail(failure, "world_size is %d at most, and view_radius twice that",
                    WORLD_UNITS_MAX);
    return spawn_rule_parse(options->spawn, &host->spawn, failure);
}

static bool compile_schema(Host *host, Failure *failure) {
    const FreshetGame *game = host->game;
    ARRAY(FreshetField) commands = {0};
    const char *without_run = NULL;
    for (const FreshetCommand *command = game->commands; command && command->name; command++) {
        ARRAY_PUSH(commands, command->args);
        commands.items[commands.count - 1].name = command->name;
        if (!command->run) without_run = command->name;
    }
    ARRAY_PUSH(commands, (FreshetField){0});
    host->schema = schema_create(&(FreshetSchema){.id = game->id,
                                                  .version = game->version,
                                                  .kinds = game->kinds,
                                                  .commands = commands.items,
                                                  .events = game->events,
                                                  .input = game->input,
                                                  .join = game->join},
                                 failure);
    free(commands.items);
    if (!host->schema) return false;
    if (without_run) return fail(failure, "commands: %s: needs a run function", without_run);
    size_t size_bytes = schema_encode(host->schema, &host->schema_message).size;
    return size_bytes <= SCHEMA_BYTES_MAX ||
           fail(failure, "the schema takes %zu bytes, and may take %d", size_bytes,
                SCHEMA_BYTES_MAX);
}

static bool ask_game_can_see(void *context, uint64_t player, const Entity *entity) {
    Host *host = context;
    bool was_filtering = host->filtering;
    host->filtering = true;
    bool sees;
    CALL_GAME(host, sees = host->game->can_see((FreshetPlayer){host, player},
                                               entity_handle(host, entity)));
    host->filtering = was_filtering;
    return sees;
}

static void start_game(Host *host) {
    const FreshetGame *game = host->game;
    host->universe.tick = host->schedule_tick = host->options.first_tick;
    host->random = (Random){host->options.seed};
    host->outboxes.memory_bytes_max = (size_t)host->options.backlog_mib_max << 20;
    host->misuse_limit = rate_limit(MISUSE_LINES_PER_SECOND, MISUSE_LINES_BURST);
    host->replication =
        (Replication){.schema = host->schema,
                      .universe = &host->universe,
                      .rate_max = host->options.client_kbit_per_s_max * 1000.0 / 8,
                      .viewing = {.entities_max = host->options.view_entities_max,
                                  .can_see = game->can_see ? ask_game_can_see : NULL,
                                  .context = host}};
    if (game->server_data_bytes) host->data = allocate(1, game->server_data_bytes);
    host->home = realm_create(host, &(FreshetWorldOptions){0});
    if (game->on_start) CALL_GAME(host, game->on_start(host));
}

static void listen_for_clients(Host *host, Failure *failure) {
    const HostOptions *options = &host->options;
    address_limits_start(&host->limits, &options->limits, options->seed);
    host->certificate = certificate_obtain(&options->certificate, failure);
    if (!host->certificate) return;
    host->transport = transport_open(
        &(TransportOptions){.listen = &options->listen,
                            .peers_max = options->connections_max,
                            .io = options->io,
                            .certificate = host->certificate,
                            .plaintext_from_anywhere = options->plaintext_from_anywhere,
                            .limits_loopback = options->limits.limits_loopback},
        host->now, failure);
}

static bool open_accounts(Host *host, Failure *failure) {
    const HostOptions *options = &host->options;
    Accounts *accounts = &host->accounts;
    *accounts = (Accounts){.join_args = &host->schema->game.join,
                           .players_max = options->players_max,
                           .claim_lifetime = options->claim_lifetime,
                           .now = &host->now,
                           .wall_clock = options->wall_clock,
                           .listener = login_listener(host)};
    if (!token_rules_load(&accounts->token_rules, &options->tokens, host->game->id, failure) ||
        !saves_open(host, failure))
        return false;
    accounts->store = host->saves.store;
    accounts->is_durable = host->saves.is_durable;
    return true;
}

bool host_reload_certificate(Host *host, Failure *failure) {
    const CertificateOptions *source = &host->options.certificate;
    if (!source->chain_path && !source->folder) return true;
    Certificate *renewed = certificate_renew(host->certificate, source, failure);
    if (!renewed) return false;
    transport_set_certificate(host->transport, renewed);
    certificate_destroy(host->certificate);
    host->certificate = renewed;
    return true;
}

Host *host_create(const FreshetGame *game, const HostOptions *options, Micros now,
                  Failure *failure) {
    Host *host = NEW(Host);
    *host = (Host){.game = game, .options = *options, .now = now, .schedule_origin = now};
    posts_start(&host->posts);
    if (!settle_options(host, failure) || !compile_schema(host, failure))
        failure_prefix(failure, "the game is not valid");
    else if (open_accounts(host, failure))
        listen_for_clients(host, failure);
    if (!host->transport || (options->zone && !options->zone->start(host, failure)) ||
        !claims_index(&host->accounts, failure)) {
        host_destroy(host);
        return NULL;
    }
    start_game(host);
    return host;
}

/* The game may create and destroy worlds from its callback, so this goes by ids. */
static void tick_realms(Host *host) {
    void (*on_tick)(FreshetWorld world) = host->game->on_tick;
    if (!on_tick) return;
    Ids *ids = &host->realm_snapshot;
    ids->count = 0;
    for (size_t i = 0; i < host->realms.count; i++) ARRAY_PUSH(*ids, host->realms.items[i]->id);
    for (size_t i = 0; i < ids->count; i++) {
        if (!handles_find(&host->realm_ids, ids->items[i])) continue;
        host->callback.transaction.is_routine = true;
        CALL_GAME(host, on_tick((FreshetWorld){host, ids->items[i]}));
    }
}

/* Commands are applied as they arrive, so the next tick begins as soon as this one is sent. */
static void begin_next_tick(Host *host) {
    host->universe.tick++;
    host->arrivals.count = 0;
    for (size_t i = 0; i < host->realms.count; i++)
        world_advance(&host->realms.items[i]->world, &host->arrivals);
    for (size_t i = 0; host->game->on_arrive && i < host->arrivals.count; i++)
        if (handles_find(&host->universe.entities, host->arrivals.items[i]))
            CALL_GAME(host, host->game->on_arrive((FreshetEntity){host, host->arrivals.items[i]}));
}

/* A share in each tick. One check can end several players, through the game. */
static void check_players(Host *host) {
    for (size_t i = host->universe.tick % PLAYER_CHECK_TICKS; i < host->players.count;
         i += PLAYER_CHECK_TICKS)
        player_check(host, host->players.items[i]);
}

static void simulate(Host *host) {
    Micros began_at = host_read_clock(host);
    posts_run(&host->posts, host);
    timers_run(&host->timers, host);
    tick_realms(host);
    host->slow_ticks =
        host_read_clock(host) - began_at > ticks_duration(1) ? host->slow_ticks + 1 : 0;
}

static void run_tick(Host *host) {
    check_players(host);
    simulate(host);
    serving_run_tick(host);
    transport_flush(host->transport, host->now);
    if (host->after_sending) host->after_sending(host, host->after_sending_data);
    saves_end_tick(host);
    begin_next_tick(host);
}

static Micros tick_due_at(const Host *host, Stamp tick) {
    return host->schedule_origin + ticks_duration((int64_t)(tick - host->schedule_tick));
}

Micros host_next_tick_at(const Host *host) {
    return tick_due_at(host, host->universe.tick);
}

static void reschedule(Host *host, Micros tick_due) {
    host->schedule_origin = tick_due;
    host->schedule_tick = host->universe.tick;
}

/* Speed must not depend on load, so missed ticks are made up for, without sending. A game whose
 * every tick is too long could never make them up, so it runs slowly. */
static void catch_up(Host *host) {
    Micros late = host->now - host_next_tick_at(host), deadline = host->now + CATCH_UP_TIME;
    if (late > 0 && host->slow_ticks > SLOW_TICKS_MAX) {
        if (host->slow_ticks % (10 * TICKS_PER_SECOND) == SLOW_TICKS_MAX + 1)
            log_warn("the game's ticks take too long, so it runs slowly");
        host->tally.missed_ticks++;
        reschedule(host, host->now);
    } else if (late > ticks_duration(CATCH_UP_TICKS_MAX)) {
        if (rate_limit_take(&host->misuse_limit, host->now))
            log_warn("stalled for %.1f s; the game skips all but %d s of it", to_seconds(late),
                     CATCH_UP_TICKS_MAX / TICKS_PER_SECOND);
        reschedule(host, host->now - ticks_duration(CATCH_UP_TICKS_MAX));
    }
    while (host->now >= tick_due_at(host, host->universe.tick + 1) && host->now < deadline) {
        host->tally.missed_ticks++;
        simulate(host);
        begin_next_tick(host);
        host->now = host_read_clock(host);
    }
}

void host_update(Host *host, Micros now) {
    host->now = now;
    if (!host->stopping) catch_up(host);
    if (host->options.zone && !host->stopping) host->options.zone->update(host);
    store_poll(host->saves.store);
    for (TransportEvent event; transport_poll(host->transport, host->now, &event);)
        connection_on_event(host, &event);
    if (host->stopping)
        transport_flush(host->transport, now);
    else if (host->now >= host_next_tick_at(host))
        run_tick(host);
}

void host_stop(Host *host) {
    if (host->stopping) return;
    host->stopping = true;
    for (size_t i = 0; i < host->connections.count; i++)
        connection_close(host->connections.items[i], CODE_STOPPING, TEXT_STOPPING);
    while (host->players.count)
        player_remove(host, host->players.items[0], CODE_STOPPING, TEXT_STOPPING);
    if (!host->home) return;
    if (host->options.zone) host->options.zone->stop(host);
    posts_close(&host->posts, host);
    store_flush(host->saves.store); /* The game gets its answers before it ends. */
    if (host->game->on_stop) CALL_GAME(host, host->game->on_stop(host));
    store_flush(host->saves.store);
}

bool host_destroy(Host *host) {
    if (!host) return true;
    host_stop(host);
    while (host->realms.count) realm_destroy(host, host->realms.items[host->realms.count - 1]);
    bool saved = saves_close(host);
    accounts_free(&host->accounts);
    for (size_t i = 0; i < host->connections.count; i++)
        connection_destroy(host->connections.items[i]);
    transport_close(host->transport);
    certificate_destroy(host->certificate);
    callback_scope_free(&host->callback);
    timers_free(&host->timers);
    posts_free(&host->posts);
    packer_free(&host->replication.packer);
    schema_destroy(host->schema);
    handles_free(&host->universe.entities);
    handles_free(&host->realm_ids);
    handles_free(&host->player_ids);
    decoder_free(&host->decoder);
    arena_free(&host->call_arena);
    buffer_free(&host->replication.packet);
    buffer_free(&host->schema_message);
    buffer_free(&host->scratch);
    free(host->replication.viewing.found.items);
    free(host->realms.items);
    free(host->players.items);
    free(host->leaving.items);
    free(host->connections.items);
    serving_free(&host->serving);
    outboxes_free(&host->outboxes);
    free(host->realm_snapshot.items);
    free(host->arrivals.items);
    free(host->neighbors.items);
    free(host->data);
    free(host);
    return saved;
}
