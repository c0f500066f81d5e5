#include "server/app/host.h"

#include "server/store/sqlite/sqlite.h"
#include "support/log.h"
#include "support/program/signals.h"

#define RETRY_INTERVAL SECONDS(1)
#define SIGNAL_CHECK_INTERVAL MILLIS(20)

/* A read may admit a login, on which the game may put a key or refuse the player. The next read's
 * callback must not be handed the key or the player from before that. */
static void apply_inbox(void *sim) {
    simulation_apply_inbox(sim);
}

bool storage_open(Host *host, Failure *failure) {
    const HostOptions *options = &host->options;
    Zone *zone = options->sessions.zone;
    Backend *backend =
        options->backend ? options->backend
        : zone           ? zone->open_backend(zone, failure)
               : sqlite_backend_open(options->data_path, host->sim.schema->game.id, failure);
    host->sim.saves.is_durable = options->backend || zone || options->data_path;
    if (backend && !backend->scan(backend, SPACE_BANS, bans_restore, &host->accounts, failure)) {
        backend->close(backend);
    } else if (backend) {
        /* A simulated network runs in virtual time, which a thread would not keep. */
        host->sim.saves.store =
            store_open(backend, host->sim.saves.is_durable && !options->sessions.io, failure);
    }
    host->accounts.store = host->sim.saves.store;
    host->accounts.is_durable = host->sim.saves.is_durable;
    if (host->sim.saves.store) {
        store_before_reads(host->sim.saves.store, apply_inbox, &host->sim);
        return true;
    }
    if (zone) return fail_within(failure, "cannot use the cluster's store");
    if (!options->data_path) return false;
    Failure cause = *failure;
    return fail(failure,
                "cannot use the data folder %s: %s (--data names another folder, and --no-save "
                "needs none)",
                options->data_path, cause.text);
}

void storage_end_tick(Host *host) {
    Store *store = host->sim.saves.store;
    const Zone *zone = host->options.sessions.zone;
    bool write_is_due = store_write_is_due(store, host->clocks.now);
    if (host->sim.saves.is_durable) characters_capture_changes(&host->sim, write_is_due);
    if (write_is_due) store_write(store, host->clocks.now);
    if (zone) store_retry(store, host->clocks.now, zone->lease_timeout);
}

/* A simulated network has no real time in which a disk could recover. */
static bool can_recover(const Host *host) {
    return !host->options.sessions.io &&
           !(host->options.sessions.zone && host->options.sessions.zone->is_fenced);
}

/* Tries until the last changes are saved, or a second signal comes. */
static void insist(Host *host) {
    Store *store = host->sim.saves.store;
    int signals_to_give_up = signals_stop_requested() ? 2 : 1;
    log_warn("cannot stop without losing changes (%s); trying until they are saved, or until a "
             "second SIGINT or SIGTERM gives them up",
             store_problem(store));
    Micros retry_at = clock_now() + RETRY_INTERVAL;
    while (signals_stop_count() < signals_to_give_up && can_recover(host)) {
        clock_sleep_until(clock_now() + SIGNAL_CHECK_INTERVAL);
        if (clock_now() < retry_at) continue;
        if (store_flush(store)) return;
        retry_at = clock_now() + RETRY_INTERVAL;
    }
}

bool storage_close(Host *host) {
    Store *store = host->sim.saves.store;
    if (!store) return true;
    if (!store_flush(store) && store_has_unsaved(store) && can_recover(host)) insist(host);
    if (store_close(store)) return true;
    log_error("the changes since the last save are lost; what was saved before is intact");
    return false;
}
