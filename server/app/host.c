#include "server/app/host.h"

#include "server/matches/matches.h"
#include "server/sessions/sessions.h"
#include "support/log.h"

/* After this long the network is served, however many ticks are left to make up. */
#define CATCH_UP_TIME MILLIS(20)
#define DRAIN_TIME_DEFAULT SECONDS(900)
#define STALL_MADE_UP_MAX SECONDS(3)

enum {
    SLOW_TICKS_MAX = 2,
    PLAYERS_MAX_DEFAULT = 4000
};

/* ---- The tick ---- */

/* The game hears of each message as soon as it is read, so no command waits for the next tick. */
static void receive(Host *host) {
    Zone *zone = host->options.sessions.zone;
    if (zone && !host->sim.stopping) zone->update(zone);
    store_poll(host->sim.saves.store);
    do {
        simulation_apply_inbox(&host->sim);
        matches_update(&host->sim);
    } while (receive_next(&host->sessions));
}

static void simulate(Host *host) {
    Micros began_at = clocks_read(&host->clocks);
    simulation_run_tick(&host->sim);
    matches_run_tick(&host->sim);
    bool was_slow =
        clocks_read(&host->clocks) - began_at > ticks_duration(1, simulation_tick_rate(&host->sim));
    host->slow_ticks = was_slow ? host->slow_ticks + 1 : 0;
}

static void run_tick(Host *host) {
    sessions_check_deadlines(&host->sessions);
    requests_update(&host->requests);
    simulate(host);
    prepare_turns(&host->sessions, host_next_tick_at(host));
    send_due(&host->sessions);
    if (host->after_sending) host->after_sending(host, host->after_sending_data);
    storage_end_tick(host);
    simulation_begin_next_tick(&host->sim);
}

static Micros tick_due_at(const Host *host, Stamp tick) {
    return host->schedule_origin +
           ticks_duration((int64_t)(tick - host->schedule_tick), simulation_tick_rate(&host->sim));
}

Micros host_next_tick_at(const Host *host) {
    return tick_due_at(host, host->sim.universe.tick);
}

static void reschedule(Host *host, Micros next_tick_at) {
    host->schedule_origin = next_tick_at;
    host->schedule_tick = host->sim.universe.tick;
}

/* Speed must not depend on load, so missed ticks are made up for, without sending. A game whose
 * every tick is too long could never make them up, so it runs slowly. */
static void catch_up(Host *host) {
    Micros now = host->clocks.now, late = now - host_next_tick_at(host);
    if (late > 0 && host->slow_ticks > SLOW_TICKS_MAX) {
        if (host->slow_ticks % (10 * simulation_tick_rate(&host->sim)) == SLOW_TICKS_MAX + 1)
            log_warn("the game's ticks take too long, so it runs slowly");
        host->missed_ticks++;
        reschedule(host, now);
    } else if (late > STALL_MADE_UP_MAX) {
        if (simulation_may_log(&host->sim))
            log_warn("stalled for %.1f s; the game skips all but %.0f s of it", to_seconds(late),
                     to_seconds(STALL_MADE_UP_MAX));
        reschedule(host, now - STALL_MADE_UP_MAX);
    }
    while (host->clocks.now >= tick_due_at(host, host->sim.universe.tick + 1) &&
           host->clocks.now < now + CATCH_UP_TIME) {
        host->missed_ticks++;
        simulate(host);
        simulation_begin_next_tick(&host->sim);
        host->clocks.now = clocks_read(&host->clocks);
    }
}

void host_update(Host *host, Micros now) {
    host->clocks.now = now;
    if (!host->sim.stopping) catch_up(host);
    receive(host);
    if (host->sim.stopping)
        transport_flush(host->sessions.transport, now);
    else if (host->clocks.now >= host_next_tick_at(host))
        run_tick(host);
}

/* ---- Starting and stopping ---- */

static bool open_parts(Host *host, const FreshetGame *game, Failure *failure) {
    HostOptions *options = &host->options;
    Zone *zone = options->sessions.zone;
    options->sim.zone = zone ? zone->name : NULL;
    if (!simulation_init(&host->sim, game, &options->sim, failure)) return false;
    host->sim.listener = &SESSION_LISTENER;
    host->sim.clients = &SESSION_QUERIES;
    host->sim.accounts = &host->accounts;
    host->sim.zone = zone;
    host->sim.requests = &host->requests;
    host->requests = (Requests){&host->sim, &host->accounts};
    host->accounts =
        (Accounts){.join_args = &host->sim.schema->game.join,
                   .players_max = options->players_max ? options->players_max : PLAYERS_MAX_DEFAULT,
                   .claim_lifetime = options->claim_lifetime,
                   .now = &host->clocks.now,
                   .wall_clock = options->wall_clock,
                   .listener = login_listener(&host->sessions)};
    host->sessions = (Sessions){.options = options->sessions,
                                .sim = &host->sim,
                                .accounts = &host->accounts,
                                .clocks = &host->clocks};
    host->sessions.options.requires_token = options->tokens.required;

    return token_rules_load(&host->accounts.token_rules, &options->tokens, game->id, failure) &&
           storage_open(host, failure) && sessions_open(&host->sessions, failure) &&
           (!zone || zone->start(zone, &host->sessions, failure)) &&
           claims_index(&host->accounts, failure);
}

Host *host_create(const FreshetGame *game, const HostOptions *options, Micros now,
                  Failure *failure) {
    Host *host = NEW(Host);
    host->options = *options;
    host->clocks = (Clocks){now, options->clock};
    if (!open_parts(host, game, failure)) {
        host_destroy(host);
        return NULL;
    }
    reschedule(host, now);
    matches_open(&host->sim, accounts_wall_time(&host->accounts));
    simulation_start(&host->sim);
    return host;
}

void host_drain(Host *host) {
    Simulation *sim = &host->sim;
    if (sim->draining || sim->stopping) return;
    Micros time = host->options.drain_time ? host->options.drain_time : DRAIN_TIME_DEFAULT;
    host->drain_deadline = host->clocks.now + time;
    simulation_deliver(sim, (InboxEntry){INBOX_DRAIN, .drain_seconds = to_seconds(time)});
    if (sim->worlds.held_count)
        log_info("draining: waiting up to %.0f s for %zu held worlds; another SIGINT or SIGTERM "
                 "ends them",
                 to_seconds(time), sim->worlds.held_count);
}

void host_release_worlds(Host *host) {
    const Worlds *worlds = &host->sim.worlds;
    if (!worlds->held_count) return;
    log_warn("no longer waiting for %zu held worlds", worlds->held_count);
    for (size_t i = 0; i < worlds->list.count; i++)
        worlds_hold(&host->sim, worlds->list.items[i], false);
}

bool host_may_stop(Host *host) {
    const Simulation *sim = &host->sim;
    if (sim->draining && host->clocks.now >= host->drain_deadline) host_release_worlds(host);
    return sim->zone ? sim->zone->may_stop(sim->zone) : sim->draining && !sim->worlds.held_count;
}

void host_stop(Host *host) {
    Zone *zone = host->options.sessions.zone;
    if (host->sim.stopping || !host->sim.worlds.home) return;
    for (size_t i = 0; i < host->sessions.connections.count; i++)
        connection_close(host->sessions.connections.items[i], CODE_STOPPING, TEXT_STOPPING);
    simulation_remove_players(&host->sim, CODE_STOPPING, TEXT_STOPPING);
    if (zone) zone->stop(zone);
    requests_stop(&host->requests);
    simulation_stop(&host->sim);
}

bool host_destroy(Host *host) {
    if (!host) return true;
    host_stop(host);
    simulation_end_worlds(&host->sim);
    requests_stop(&host->requests);
    bool saved = storage_close(host); /* It gives the game its last answers. */
    matches_close(&host->sim);
    requests_free(&host->requests);
    accounts_free(&host->accounts);
    sessions_close(&host->sessions);
    simulation_free(&host->sim);
    free(host);
    return saved;
}
