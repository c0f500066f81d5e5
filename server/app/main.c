/* freshet_main, and the loop that gives the host its clock. */
#include "protocol/values/json.h"
#include "server/app/admin.h"
#include "server/app/settings.h"
#include "support/log.h"
#include "support/program/signals.h"

#include <poll.h>
#include <stdio.h>

#define GOODBYE_TIMEOUT SECONDS(2)

enum {
    CONNECTIONS_PER_NAP_MS = 50,
    NAP_MS_MAX = 4 /* What 4,000 players send in this time fits the smallest socket buffer. */
};

/* Waking costs as much as reading a dozen datagrams, so a busy server lets them gather. The nap
 * counts from the last read, or what came during a long tick would wait and delay the next one. */
static void wait_for_work(const Host *host, Micros deadline) {
    Micros nap = MILLIS(MIN(host->sessions.connections.count / CONNECTIONS_PER_NAP_MS, NAP_MS_MAX));
    struct pollfd socket = {.fd = transport_socket(host->sessions.transport), .events = POLLIN};
    if (nap)
        clock_sleep_until(MIN(host->clocks.now + nap, deadline));
    else
        poll(&socket, 1, clock_timeout_ms(deadline, clock_now()));
}

static void update_by(Host *host, Admin *admin, Micros deadline) {
    wait_for_work(host, deadline);
    host_update(host, clock_now());
    admin_update(admin, clock_now() - host->clocks.now);
}

static void reload(Host *host) {
    token_rules_reload(&host->accounts.token_rules);
    Failure failure;
    if (sessions_reload_certificate(&host->sessions, &failure))
        log_info("reloaded the certificate; its fingerprint is %s",
                 host->sessions.certificate->fingerprint.text);
    else
        log_warn("keeping the old certificate: %s", failure.text);
}

static void announce(const Host *host, const Admin *admin) {
    log_info("listening on %s (UDP, %zu KiB of socket buffer) with the game '%s'",
             address_text(transport_address(host->sessions.transport)).text,
             transport_receive_buffer_bytes(host->sessions.transport) / 1024, host->sim.game->id);
    if (admin->http)
        log_info("admin on http://%s/", address_text(admin_http_address(admin->http)).text);
    log_debug("the ENet hooks are %s",
              transport_is_hooked(host->sessions.transport) ? "on" : "off");
    log_info("the certificate's fingerprint is %s", host->sessions.certificate->fingerprint.text);
}

/* Returns false if the game could not go on. */
static bool serve(Host *host, Admin *admin, Settings *settings) {
    while (state_suits_game(settings, host)) {
        if (signals_stop_requested()) host_drain(host);
        /* A signal that ends the matches must not give up on the saves as well. */
        if (host->sim.worlds.held_count && signals_take_repeated_stop()) host_release_worlds(host);
        if (host_may_stop(host)) return true;
        if (signals_take_reload()) reload(host);
        update_by(host, admin, host_next_tick_at(host));
    }
    return false;
}

static void say_goodbye(Host *host, Admin *admin) {
    host_stop(host);
    Micros deadline = clock_now() + GOODBYE_TIMEOUT;
    while (transport_peer_count(host->sessions.transport) && clock_now() < deadline)
        update_by(host, admin, clock_now() + TRANSPORT_POLL_INTERVAL);
}

static int print_schema(const Settings *settings) {
    Simulation *sim = NEW(Simulation);
    Failure failure;
    Buffer json = {0};
    bool ok = simulation_init(sim, settings->game, &settings->host.sim, &failure);
    if (ok) json_write(&json, schema_describe(sim->schema, &sim->call_arena));
    if (ok && (puts(buffer_text(&json)) < 0 || fflush(stdout)))
        ok = fail(&failure, "cannot write to stdout");
    if (!ok) log_error("%s", failure.text);
    buffer_free(&json);
    simulation_free(sim);
    free(sim);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}

/* Without FRESHET_NATS, the compiler drops the two calls into what is not built. */
static int run(Settings *settings) {
    if (settings->prints_schema) return print_schema(settings);
    const char *game_id = settings->game->id ? settings->game->id : "";
    if (FRESHET_NATS && settings->cluster.import_path)
        return cluster_import(&settings->cluster, game_id);
    Zone **zone = &settings->host.sessions.zone;
    Host *host = NULL;
    Admin admin = {0};
    Failure failure;
    state_locate(settings);
    if (!FRESHET_NATS || !settings->cluster.nats.urls ||
        cluster_open(zone, &settings->cluster, game_id, settings->host.data_path, &failure))
        host = state_create_host(settings, &failure);
    bool ok = host && (!settings->has_admin || admin_open(&admin, host, settings->admin, &failure));
    if (ok) {
        announce(host, &admin);
        state_announce(settings, host);
        ok = serve(host, &admin, settings);
        say_goodbye(host, &admin);
        ok = ok && state_suits_game(settings, host); /* on_stop may be the first to save. */
        admin_http_close(admin.http);
    } else {
        log_error("%s", failure.text);
    }
    bool saved = host_destroy(host);
    if ((*zone && !(*zone)->close(*zone)) || !saved || !ok) return EXIT_FAILURE;
    log_info("stopped");
    return EXIT_SUCCESS;
}

int freshet_main(int argc, char **argv, const FreshetGame *game) {
    Settings settings;
    Failure failure;
    signals_catch();
    signals_catch_reload();
    if (settings_read(&settings, argc, argv, game, &failure)) return run(&settings);
    log_error("%s", failure.text);
    return EXIT_FAILURE;
}
