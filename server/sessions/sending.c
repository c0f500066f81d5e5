#include "server/sessions/sessions.h"

#define SENDING_TIME MILLIS(14) /* From when the tick is due. The rest is for what comes in. */
#define SENDING_TIME_MIN MILLIS(5)

static bool has_turn(const Connection *connection) {
    return connection->peer && (connection->sessions->sim->universe.tick >= connection->next_send ||
                                connection->world_is_new || connection->has_urgent_event);
}

/* ---- Reliable messages ---- */

bool has_unsent_messages(const Connection *connection) {
    return peer_waiting_bytes(connection->peer) ||
           (connection->player && outbox_has_unsent(&connection->player->outbox));
}

/* False if the outbox has nothing that may go. */
static bool send_outbox_item(Connection *connection) {
    OutboxItem item;
    if (!connection->player || !outbox_next_unsent(&connection->player->outbox, &item))
        return false;
    if (item.message.size)
        connection_send(connection, item.message);
    else
        connection_show_world(connection, item.world_bounds);
    return true;
}

void send_whole_outbox(Connection *connection) {
    while (send_outbox_item(connection)) continue;
}

/* The stream is given only what it can send, so that a backlog stays shared in the outbox. */
static void send_within_budget(Connection *connection, TurnPhase phase) {
    Replicator *replicator = &connection->replicator;
    Micros now = connection->sessions->clocks->now;
    size_t waiting_bytes = peer_waiting_bytes(connection->peer);
    if (connection->player && outbox_has_unsent(&connection->player->outbox))
        waiting_bytes += outbox_unsent_bytes(&connection->player->outbox);
    size_t allowed_bytes = replicator_reliable_allowance(replicator, waiting_bytes, phase, now);
    while (connection->player && !connection->world_is_leaving &&
           peer_waiting_bytes(connection->peer) < allowed_bytes + PACKET_BYTES_MAX &&
           send_outbox_item(connection))
        continue;
    if (!connection->peer) return;
    size_t sent_bytes = peer_pump_paced(connection->peer, allowed_bytes, replicator->pacer.rate);
    replicator_on_reliable_sent(replicator, sent_bytes, peer_take_lost_bytes(connection->peer),
                                now);
    if (!connection->world_is_leaving || peer_waiting_bytes(connection->peer)) return;
    connection->world_is_leaving = false;
    connection->world_is_new = true;
}

/* How much longer a probe takes behind the schema than ahead of it gives the link's rate, before
 * any state is sent. A browser gets nothing ahead of the schema. */
static void probe_beside_schema(Connection *connection) {
    if (peer_is_for_browser(connection->peer)) return;
    peer_flush(connection->peer);
    replicator_send_probe(&connection->replicator, connection->sessions->clocks->now);
    peer_flush(connection->peer);
}

/* Until a client has the schema and asks for state, its acks are not to be relied on. */
static void send_greeting(Connection *connection) {
    replicator_on_greeting_sent(&connection->replicator, peer_pump(connection->peer),
                                connection->sessions->clocks->now);
    if (connection->schema_has_left || peer_waiting_bytes(connection->peer)) return;
    connection->schema_has_left = true;
    probe_beside_schema(connection);
}

static void send_reliable(Connection *connection, TurnPhase phase) {
    if (connection->peer && !(connection->syncing && connection->schema_has_left))
        send_greeting(connection);
    if (connection->peer && connection->syncing && connection->schema_has_left)
        send_within_budget(connection, phase);
}

void send_schema(Connection *connection) {
    peer_pump(connection->peer); /* The handshake's bytes are long gone, and must not count. */
    probe_beside_schema(connection);
    peer_send_shared(connection->peer, buffer_bytes(&connection->sessions->schema_message));
    send_greeting(connection);
}

/* ---- State ---- */

/* An event that would not last until the next turn gets a turn of its own. */
void send_expiring(Connection *connection, SharedEvent *event) {
    const Sessions *sessions = connection->sessions;
    expiring_add(&connection->replicator.expiring, event);
    int64_t wait_ticks = (int64_t)(connection->next_send - sessions->sim->universe.tick) + 1;
    if (event->expires_at >= sessions->clocks->now + ticks_duration(wait_ticks)) return;
    connection->has_urgent_event = true;
    connection_wake(connection);
}

static View *view_of(Connection *connection) {
    Player *player = connection_playing(connection);
    return player ? &player->view : &connection->open_view;
}

/* A client drops the state of a world that it has not heard of. */
static bool awaits_world(const Connection *connection) {
    const Player *player = connection_playing(connection);
    return connection->world_is_leaving ||
           (player && player->outbox.sent.worlds < player->outbox.worlds);
}

static void send_state(Connection *connection, Neighbors *candidates, Micros now) {
    Replicator *replicator = &connection->replicator;
    Player *player = connection_playing(connection);
    const InputState *input = &connection->input;
    Progress progress = {.commands = player ? player->commands : 0,
                         .input = input->expired ? 0 : input->number,
                         .input_applied_at = input->applied_at};
    if ((player && player->outbox.waiting.count) ||
        expiring_waits_for_state(&replicator->expiring, &replicator->slots))
        pacer_hurry_acks(&replicator->pacer, now);
    const View *view = awaits_world(connection) ? NULL : view_of(connection);
    size_t spare_bytes = replicator_send(replicator, view, candidates, progress, now);
    if (!player) return;

    if (view && player->outbox.waiting.count)
        outbox_release_waiting(&player->outbox, slots_held_through(&replicator->slots));
    /* A piece of a blob that had to wait would hold up the events behind it. */
    if (player->outbox.blobs.count && !has_unsent_messages(connection)) {
        outbox_advance_blob(
            &player->outbox, spare_bytes,
            (size_t)(replicator->pacer.rate * to_seconds(replicator->send_interval)),
            &connection->sessions->scratch);
        pacer_on_held_back(&replicator->pacer, now);
    }
}

/* Events have gone first. State gets what they have left, and blobs get what is left then. */
static void take_turn(Connection *connection, Neighbors *candidates, Micros now) {
    Sessions *sessions = connection->sessions;
    const Slots *slots = &connection->replicator.slots;
    TurnWork work = {.entities_before = slots->in_view_count,
                     .view_is_new = connection->world_is_new};
    connection->world_is_new = connection->has_urgent_event = false;
    while (connection->next_send <= sessions->sim->universe.tick)
        connection->next_send += sessions->send_interval_ticks;
    if (connection->syncing) {
        send_state(connection, candidates, now);
        send_reliable(connection, AFTER_STATE);
        if (connection->peer) peer_flush(connection->peer);
    }
    work.entities_after = slots->in_view_count;
    send_schedule_charge(&sessions->schedule, connection->index, work);
}

/* ---- The tick ---- */

static Connection *due_at(const Sessions *sessions, size_t index) {
    return index < sessions->schedule.due.count ? sessions->schedule.due.items[index].client : NULL;
}

/* Since its last turn, all of a connection has left the cache. Each step of these two follows the
 * pointers that the one before has fetched. */
static void prefetch_views(const Sessions *sessions, size_t index) {
    const Connection *next = due_at(sessions, index + 1), *later = due_at(sessions, index + 2);
    prefetch(due_at(sessions, index + 3), offsetof(Connection, replicator));
    if (later) prefetch(later->player, offsetof(Player, outbox));
    if (next && next->player)
        prefetch(handles_find(&sessions->sim->universe.entities, next->player->view.followed),
                 offsetof(Entity, holders));
}

static void prefetch_turns(const Sessions *sessions, size_t index) {
    const Connection *next = due_at(sessions, index + 1), *later = due_at(sessions, index + 2);
    prefetch(due_at(sessions, index + 3), sizeof(Connection));
    if (later) {
        peer_prefetch(later->peer);
        prefetch(later->player, offsetof(Player, name));
        replicator_prefetch(&later->replicator);
    }
    if (next && next->peer) peer_prefetch_parts(next->peer);
}

/* One that awaits a world has a turn as soon as that world's message has left. */
static void ask_can_see(Sessions *sessions, Connection *connection) {
    const View *view = view_of(connection);
    Replicator *replicator = &connection->replicator;
    size_t first = sessions->candidates.count;
    if (view->world && (has_turn(connection) || awaits_world(connection)))
        survey_gather(&replicator->survey, &replicator->slots, view, &sessions->replication.viewing,
                      &sessions->sim->filter, &sessions->candidates);
    ARRAY_PUSH(sessions->candidate_ranges,
               (CandidateRange){first, sessions->candidates.count - first});
}

/* can_see gets half of the time at most, or none would be left to send what it has let through. */
Micros prepare_views(Sessions *sessions, Micros tick_due_at) {
    Micros began_at = clocks_read(sessions->clocks);
    Micros deadline = MAX(tick_due_at + SENDING_TIME, began_at + SENDING_TIME_MIN);
    send_schedule_begin_tick(&sessions->schedule, sessions->sim->universe.tick);
    sessions->prepared_count = sessions->candidates.count = sessions->candidate_ranges.count = 0;
    for (Connection *connection; (connection = due_at(sessions, sessions->prepared_count));) {
        prefetch_views(sessions, sessions->prepared_count++);
        view_refresh(view_of(connection));
        if (!sessions->sim->filter.can_see) continue;
        ask_can_see(sessions, connection);
        Micros now = clocks_read(sessions->clocks);
        if (now - began_at >= deadline - now) return MAX(deadline, now + SENDING_TIME_MIN);
    }
    return deadline;
}

static void send_messages(Connection *connection) {
    address_limits_check(connection);
    send_reliable(connection, has_turn(connection) ? BEFORE_STATE : BETWEEN_TURNS);
}

/* One that is closed stays due, until serve_woken drops it. */
static void reschedule(Connection *connection) {
    Sessions *sessions = connection->sessions;
    if (!connection->peer) return;
    sessions->schedule.all.items[connection->index].tick =
        has_turn(connection) || has_unsent_messages(connection) ? sessions->sim->universe.tick
                                                                : connection->next_send;
}

static void serve_due(Sessions *sessions, size_t index, Micros now) {
    Connection *connection = due_at(sessions, index);
    bool is_filtered = sessions->sim->filter.can_see;
    Neighbors candidates = {0};
    if (is_filtered && sessions->candidate_ranges.items[index].count) {
        CandidateRange range = sessions->candidate_ranges.items[index];
        candidates.items = sessions->candidates.items + range.first;
        candidates.count = range.count;
    }
    prefetch_turns(sessions, index);
    send_messages(connection);
    if (has_turn(connection)) take_turn(connection, is_filtered ? &candidates : NULL, now);
    reschedule(connection);
}

/* Those that have messages to send or are closed. The others are not even read. */
static void serve_woken(Sessions *sessions) {
    for (size_t i = sessions->schedule.all.count; i--;) {
        if (sessions->schedule.all.items[i].tick != SEND_AT_ONCE) continue;
        Connection *connection = sessions->connections.items[i];
        if (connection->peer) {
            send_messages(connection);
            reschedule(connection);
        } else {
            connection_destroy(connection);
        }
    }
}

void send_due(Sessions *sessions, Micros deadline) {
    size_t served = 0;
    for (Micros now;
         served < sessions->prepared_count && (now = clocks_read(sessions->clocks)) < deadline;)
        serve_due(sessions, served++, now);
    size_t put_off = sessions->schedule.due.count - served;
    send_schedule_end_tick(&sessions->schedule, put_off);
    sessions->tally.overloaded_ticks += put_off > 0;
    sessions->tally.turns_put_off += put_off;
    serve_woken(sessions);
    transport_flush(sessions->transport, sessions->clocks->now);
}
