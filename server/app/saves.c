#include "server/app/saves.h"

#include "server/app/host.h"
#include "server/store/sqlite/sqlite.h"
#include "support/log.h"
#include "support/signals.h"

#define RETRY_INTERVAL SECONDS(1)
#define SIGNAL_CHECK_INTERVAL MILLIS(20)

enum {
    POSITION_INTERVAL_TICKS = 2 * TICKS_PER_SECOND
};

bool saves_open(Host *host, Failure *failure) {
    const HostOptions *options = &host->options;
    Zone *zone = options->zone;
    Backend *backend =
        zone ? zone->open_backend(zone, failure)
             : sqlite_backend_open(options->data_path, host->schema->game.id, failure);
    host->saves.is_durable = zone || options->data_path;
    if (backend && !backend->scan(backend, SPACE_BANS, bans_restore, &host->accounts, failure)) {
        backend->close(backend);
    } else if (backend) {
        /* A simulated network runs in virtual time, which a thread would not keep. */
        host->saves.store = store_open(backend, host->saves.is_durable && !options->io, failure);
    }
    if (host->saves.store) return true;
    if (zone) return fail_within(failure, "cannot use the cluster's store");
    if (!options->data_path) return false;
    Failure cause = *failure;
    return fail(failure,
                "cannot use the data folder %s: %s (--data names another folder, and --no-save "
                "needs none)",
                options->data_path, cause.text);
}

/* Most players move all the time. Positions take turns, so that no tick has to capture them all. */
void saves_end_tick(Host *host) {
    Store *store = host->saves.store;
    bool writes = store_write_is_due(store, host->now);
    for (size_t i = 0; host->saves.is_durable && i < host->players.count; i++) {
        Player *player = host->players.items[i];
        bool has_turn = (player->id + host->universe.tick) % POSITION_INTERVAL_TICKS == 0;
        if (writes || has_turn) character_capture_changes(host, player, has_turn);
    }
    if (writes) store_write(store, host->now);
    if (host->options.zone) store_retry(store, host->now, host->options.zone->patience);
}

/* A simulated network has no real time in which a disk could recover. */
static bool can_recover(const Host *host) {
    return !host->options.io && !(host->options.zone && host->options.zone->is_fenced);
}

/* Tries until the last changes are saved, or a second signal comes. */
static void insist(Host *host) {
    Store *store = host->saves.store;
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

static bool close_store(Host *host) {
    Store *store = host->saves.store;
    if (!store_flush(store) && store_has_unsaved(store) && can_recover(host)) insist(host);
    if (store_close(store)) return true;
    log_error("the changes since the last save are lost; what was saved before is intact");
    return false;
}

bool saves_close(Host *host) {
    Saves *saves = &host->saves;
    bool saved = !saves->store || close_store(host);
    decoder_free(&saves->decoder);
    decoder_free(&saves->game_decoder);
    decoder_free(&saves->note_decoder);
    arena_free(&saves->arena);
    buffer_free(&saves->scratch);
    return saved;
}
