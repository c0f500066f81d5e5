#include "bench/realtime/observers.h"

#include "bench/process/programs.h"
#include "native-client/client.h"

#define SEND_INTERVAL MILLIS(50) /* The server's default. */
#define COMPARE_INTERVAL MILLIS(100)

static int32_t ticks_of(const Reference *reference, Micros duration) {
    return (int32_t)whole_ticks_in(duration, reference->session->replica.space.tick_rate);
}

/* A segment says when it started, and a field does not. Its earliest possible tick is taken, or an
 * observer whose send chance came before ours would seem never to have got it. */
static Tick tick_of_change(const Reference *reference, const Replicated *entity,
                           const FreshetEvent *event) {
    return event->moved ? entity->motion.start
                        : event->tick - (ticks_of(reference, SEND_INTERVAL) - 1);
}

/* Those in the margin of the view are shown only to whoever holds them already. */
static bool is_owed_to_all(const Reference *reference, const Replicated *entity, Tick tick) {
    const Session *session = reference->session;
    int64_t radius = (int64_t)session->view.radius_units * session->replica.space.resolution;
    Point position = motion_position(&entity->motion, tick, &session->replica.space);
    return !reference->logs_in &&
           ground_distance_squared(position, session->view.point) <= radius * radius;
}

static void on_update(Reference *reference, const FreshetEvent *event, Micros now) {
    const Replicated *entity = replica_find(&reference->session->replica, event->entity);
    /* Some of our own entities' fields are for our eyes only. */
    if (!entity || (entity->state.owned && !event->moved)) return;
    Tick tick = tick_of_change(reference, entity, event);
    Micros delay = now - timeline_time_of(&reference->timeline, tick);
    reference->worst_delay = MAX(reference->worst_delay, delay);
    bool owed_to_all = is_owed_to_all(reference, entity, tick);
    for (size_t i = 0; i < reference->observers.count; i++) {
        Observer *observer = &reference->observers.items[i]->observer;
        if (owed_to_all || replica_find(observer->replica, event->entity))
            ledger_on_change(&observer->ledger, event->entity, tick);
    }
}

/* An entity that came and went unseen was missing for as long as it was in view. */
static void on_leave(Reference *reference, const FreshetEvent *event, Micros now) {
    for (size_t i = 0; i < reference->observers.count; i++) {
        Observer *observer = &reference->observers.items[i]->observer;
        if (!replica_find(observer->replica, event->entity))
            ledger_on_hold(&observer->ledger, event->entity, event->tick, now);
    }
}

static void on_truth(void *data, const FreshetEvent *event, Micros now) {
    Reference *reference = data;
    const Bot *bot = &reference->client->bot;
    if (bot->failed) give_up("the reference client: %s", bot->failure.text);
    if (now >= reference->timeline.end) return;
    if (event->type == FRESHET_EVENT_UPDATE) on_update(reference, event, now);
    if (event->type == FRESHET_EVENT_LEAVE) on_leave(reference, event, now);
}

/* Only when a packet has just come do we know the truth of the present. */
static void compare_positions(Reference *reference, Tick tick, Micros now) {
    if (ticks_since(tick, reference->compared_tick) < ticks_of(reference, COMPARE_INTERVAL)) return;
    reference->compared_tick = tick;
    const Replica *replica = &reference->session->replica;
    for (size_t i = 0; i < replica->entities.count; i++) {
        const Replicated *entity = replica->entities.items[i];
        Point truth = motion_position(&entity->motion, tick, &replica->space);
        for (size_t j = 0; j < reference->observers.count; j++)
            observer_compare(&reference->observers.items[j]->observer, entity->state.id, truth,
                             tick, to_seconds(now - reference->timeline.start));
    }
}

static void after_truth(void *data, Micros now) {
    Reference *reference = data;
    const Session *session = reference->session;
    if (session->synced) {
        timeline_on_packet(&reference->timeline, session->newest_tick,
                           session->replica.space.tick_rate, session->heard_at);
        compare_positions(reference, session->newest_tick, now);
    } else if (session->has_had_sync && !session->epoch && !reference->logs_in) {
        /* The server has answered `watch` with a packet and no world. */
        reference->logs_in = true;
        bot_log_in(&reference->client->bot);
    }
}

void reference_start(Reference *reference, RealClients *clients, Address server, BotOptions login) {
    reference->client = real_clients_add(
        clients, &(RealClientOptions){server, .login = login, .watches = true, .on_event = on_truth,
                                      after_truth, reference});
    reference->session = reference->client->bot.client->session;
}

static void on_observed(void *data, const FreshetEvent *observed, Micros now) {
    RealObserver *real = data;
    FreshetEvent event = *observed;
    /* A lost connection is a measurement, but a refused login leaves nothing to measure. */
    if (event.type == FRESHET_EVENT_REFUSED && real->client->bot.failed)
        give_up("the observer of %s was refused: %s", trial_name(real->trial).text, event.text);
    const Reference *reference = real->reference;
    if (real->observer.measures.first_view_ms == 0 && event.type == FRESHET_EVENT_ENTER &&
        real->client->replica->entities.count >= reference->session->replica.entities.count)
        real->observer.measures.first_view_ms = to_millis(now - reference->timeline.start);
    /* What happened to it while this news was on its way was not owed after all. */
    Tick newest = reference->session->newest_tick;
    if (event.type == FRESHET_EVENT_LEAVE && ticks_since(newest, event.tick) > 0)
        event.tick = newest;
    if (now < reference->timeline.end) observer_on_event(&real->observer, &event, now);
}

void reference_add_observer(Reference *reference, RealClients *clients, Trial *trial,
                            const Setup *setup, Address to) {
    RealObserver *real = NEW(RealObserver);
    *real = (RealObserver){.trial = trial, reference, .join = load_join_text(&trial->events)};
    ARRAY_PUSH(reference->observers, real);
    snprintf(real->name, sizeof real->name, "observer%zu", reference->observers.count);
    BotOptions login = setup_bot_options(setup, trial->workload, real->name, 0);
    if (trial_has_events(trial)) login.join_json = real->join.json;
    observer_expect(&real->observer, &trial->events);
    /* A network that is already bad needs only the relay's counters. */
    LinkOptions link = setup->via.port ? (LinkOptions){0}
                                       : seeded_link(setup, trial->link, &reference->timeline, 0);
    real->client = real_clients_add(
        clients, &(RealClientOptions){to, trial->kind == TRIAL_BROWSER, &link, login,
                                      .watches = !trial_has_events(trial),
                                      .logs_in = reference->logs_in || trial_has_events(trial),
                                      .on_event = on_observed, .data = real});
    real->observer.replica = real->client->replica;
}
