#include "bench/realtime/reference.h"

#include "bench/realtime/wiring.h"
#include "native-client/client.h"

enum {
    SEND_INTERVAL_TICKS = 3, /* At the server's default of 20 send chances a second. */
    COMPARE_INTERVAL_TICKS = 6
};

static const Session *session_of(const Reference *reference) {
    return reference->bot.client->session;
}

void reference_start(Reference *reference, Address server, const BotOptions *login) {
    *reference = (Reference){.bot = bot_create(connect_client(server, true), login)};
    reference->bot.has_asked = true; /* Not until we know that there is no open view. */
}

void reference_stop(Reference *reference) {
    freshet_client_destroy(reference->bot.client);
    free(reference->observers.items);
}

void reference_watch(const Reference *reference, PollSet *set) {
    client_watch(reference->bot.client, set);
}

/* A segment says when it started, and a field does not. Its earliest possible tick is taken, or an
 * observer whose send chance came before ours would seem never to have got it. */
static Tick tick_of_change(const Replicated *entity, const FreshetEvent *event) {
    return event->moved ? entity->motion.start : event->tick - (SEND_INTERVAL_TICKS - 1);
}

/* Those in the margin of the view are shown only to whoever holds them already. */
static bool is_owed_to_all(const Reference *reference, const Replicated *entity, Tick tick) {
    const Session *session = session_of(reference);
    int64_t radius = (int64_t)session->view.radius_units * EIGHTHS_PER_UNIT;
    Point position = motion_position(&entity->motion, tick, session->replica.bounds);
    return !reference->logs_in &&
           point_distance_squared(position, session->view.point) <= radius * radius;
}

static void on_update(Reference *reference, const FreshetEvent *event, Micros now) {
    const Replicated *entity = replica_find(&session_of(reference)->replica, event->entity);
    /* Some of our own entities' fields are for our eyes only. */
    if (!entity || (entity->state.owned && !event->moved)) return;
    Tick tick = tick_of_change(entity, event);
    Micros delay = now - timeline_time_of(&reference->timeline, tick);
    if (reference->observers.count) reference->worst_delay = MAX(reference->worst_delay, delay);
    bool owed_to_all = is_owed_to_all(reference, entity, tick);
    for (size_t i = 0; i < reference->observers.count; i++) {
        Observer *observer = reference->observers.items[i];
        if (owed_to_all || replica_find(observer->replica, event->entity))
            ledger_on_change(&observer->ledger, event->entity, tick);
    }
}

/* An entity that came and went unseen was missing for as long as it was in view. */
static void on_leave(Reference *reference, const FreshetEvent *event, Micros now) {
    for (size_t i = 0; i < reference->observers.count; i++) {
        Observer *observer = reference->observers.items[i];
        if (!replica_find(observer->replica, event->entity))
            ledger_on_hold(&observer->ledger, event->entity, event->tick, now);
    }
}

/* Only when a packet has just come do we know the truth of the present. */
static void compare_positions(Reference *reference, Tick tick, Micros now) {
    if (ticks_since(tick, reference->compared_tick) < COMPARE_INTERVAL_TICKS) return;
    reference->compared_tick = tick;
    const Replica *replica = &session_of(reference)->replica;
    for (size_t i = 0; i < replica->entities.count; i++) {
        const Replicated *entity = replica->entities.items[i];
        Point truth = motion_position(&entity->motion, tick, replica->bounds);
        for (size_t j = 0; j < reference->observers.count; j++)
            observer_compare(reference->observers.items[j], entity->state.id, truth, tick,
                             to_seconds(now - reference->timeline.start));
    }
}

void reference_serve(Reference *reference, const PollSet *set) {
    FreshetClient *client = reference->bot.client;
    if (!client_is_due(client, set)) return;
    for (const FreshetEvent *event; (event = freshet_client_poll(client));) {
        bot_on_event(&reference->bot, event);
        if (event->type == FRESHET_EVENT_UPDATE) on_update(reference, event, client->now);
        if (event->type == FRESHET_EVENT_LEAVE) on_leave(reference, event, client->now);
    }
    const Session *session = client->session;
    if (session->synced) {
        timeline_on_packet(&reference->timeline, session->newest_tick, client->now);
        compare_positions(reference, session->newest_tick, client->now);
    } else if (session->has_had_sync && !session->epoch && !reference->logs_in) {
        /* The server has answered `watch` with a packet and no world. */
        reference->logs_in = true;
        bot_log_in(&reference->bot);
    }
}

bool reference_sees(const Reference *reference) {
    return session_of(reference)->synced;
}

bool reference_is_sound(const Reference *reference, Failure *failure) {
    return !reference->bot.failed ||
           fail(failure, "the reference client: %s", reference->bot.failure.text);
}

const Schema *reference_schema(const Reference *reference) {
    return session_of(reference)->schema;
}

void reference_on_observed(const Reference *reference, Observer *observer, FreshetEvent event,
                           Micros now) {
    /* What happened to it while this news was on its way was not owed after all. */
    Tick newest = session_of(reference)->newest_tick;
    if (event.type == FRESHET_EVENT_LEAVE && ticks_since(newest, event.tick) > 0)
        event.tick = newest;
    observer_on_event(observer, &event, now);
}
