#include "bench/run/watcher.h"

#include "bench/run/baselines.h"

enum {
    POSITION_SAMPLE_TICKS = 7
}; /* Out of step with the send chances. */

MeterReading station_meter(const Station *station) {
    return (MeterReading){
        station->network->now,
        {*link_counters(station->link, LINK_DOWN), *link_counters(station->link, LINK_UP)},
        station->client->session->traffic};
}

static void on_event(Watcher *watcher, const FreshetEvent *event, Micros now) {
    observer_on_event(&watcher->observer, event, now);
    if (watcher->needs_login) bot_on_event(&watcher->bot, event);
}

static void run(Station *station, Micros now) {
    for (const FreshetEvent *event; (event = freshet_client_poll(station->client));)
        on_event(station->data, event, now);
    station->wake_at = session_next_update(station->client->session);
}

void watcher_start(Watcher *watcher, Network *network, Sender sender, const LinkOptions *link,
                   const BotOptions *login, const EventLoad *load) {
    Station *station = network_add(network, link, &(FreshetClientOptions){.watch = !load});
    *watcher = (Watcher){.observer.replica = &station->client->session->replica,
                         .sender = sender,
                         .link = *link,
                         .station = station,
                         .bot = bot_create(station->client, login),
                         .needs_login = load || !network->host->sim.game->open_view};
    if (load) {
        watcher->join = load_join_text(load);
        watcher->bot.options.join_json = watcher->join.json;
        observer_expect(&watcher->observer, load);
    }
    station->run = run;
    station->data = watcher;
    if (sender == SENDER_RELAY) station->client->inspect = baseline_restore_packet;
}

static bool is_in_view(const Watcher *watcher, const View *view, const Entity *entity) {
    Visibility visibility = view_judge(view, &watcher->station->network->host->sim.filter, entity);
    return visibility == SEEN ||
           (visibility == SEEN_IF_HELD && replica_find(watcher->observer.replica, entity->id));
}

/* An entity that came and went unseen was missing for as long as it was in view. */
static void settle_never_entered(Watcher *watcher, const View *view, Tick tick) {
    Ids *ids = &watcher->never_entered;
    for (size_t i = ids->count; i--;) {
        const Entity *entity = world_find(view->world, ids->items[i]);
        bool entered = replica_find(watcher->observer.replica, ids->items[i]);
        if (!entered && entity && is_in_view(watcher, view, entity)) continue;
        if (!entered)
            ledger_on_hold(&watcher->observer.ledger, ids->items[i], tick,
                           watcher->station->network->now);
        ARRAY_SWAP_REMOVE(*ids, i);
    }
}

static void note_change(Watcher *watcher, const Entity *entity, Stamp tick) {
    ledger_on_change(&watcher->observer.ledger, entity->id, (Tick)tick);
    if (replica_find(watcher->observer.replica, entity->id)) return;
    ids_remove(&watcher->never_entered, entity->id);
    ARRAY_PUSH(watcher->never_entered, entity->id);
}

void watcher_after_tick(Watcher *watcher, const Timeline *timeline) {
    Network *network = watcher->station->network;
    Connection *connection = station_connection(watcher->station);
    if (connection)
        baseline_apply(watcher->sender, connection, watcher->station->link, &watcher->link);
    /* One that has been cut off still ages, as long as we know what it should be seeing. */
    if (connection && connection->player) watcher->player = connection->player->id;
    if (connection && connection->open_view.world) watcher->open_view = connection->open_view;
    const Player *player = handles_find(&network->host->sim.player_ids, watcher->player);
    const View *view = player ? &player->view : &watcher->open_view;
    if (!view->world) return;

    Stamp tick = network->host->sim.universe.tick;
    bool samples_positions = !watcher->skips_positions && tick % POSITION_SAMPLE_TICKS == 0;
    settle_never_entered(watcher, view, (Tick)tick);
    for (size_t i = 0; i < view->world->entities.count; i++) {
        const Entity *entity = view->world->entities.items[i];
        bool changed = entity->changed_at == tick;
        if (!(changed || samples_positions) || !is_in_view(watcher, view, entity)) continue;
        if (changed) note_change(watcher, entity, tick);
        if (samples_positions)
            observer_compare(&watcher->observer, entity->id, entity->position, (Tick)tick,
                             to_seconds(network->now - timeline->start));
    }
}

Measures watcher_finish(Watcher *watcher, const Timeline *timeline) {
    MeterReading last = station_meter(watcher->station);
    free(watcher->never_entered.items);
    watcher->station->run = NULL;
    return observer_finish(&watcher->observer, timeline, &last);
}
