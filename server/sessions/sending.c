/* The last stages of a tick. Only the middle step runs on several threads, and in it each thread
 * writes only to its own lane, and to that lane's connections, views and peers.
 *
 *     prepare_turns   hands reliable messages to the streams, and asks can_see
 *     give_turns      surveys, packs, seals and sends state
 *     finish_turns    lets out what waited for that state, and schedules the next turns
 */
#include "server/sessions/sessions.h"

/* Shares of a tick, the first from when it is due. The rest is for what comes in. */
enum {
    SENDING_PERCENT = 84,
    SENDING_PERCENT_MIN = 30
};

static bool has_turn(const Connection *connection) {
    return connection->peer && (connection->sessions->sim->universe.tick >= connection->next_send ||
                                connection->world_is_new || connection->has_urgent_event ||
                                connection->replicator.repeats_at_once);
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
        connection_show_world(connection, &item.world_space);
    return true;
}

void send_whole_outbox(Connection *connection) {
    while (send_outbox_item(connection)) continue;
}

/* `sent_bytes` include those that were sent again, so there may be some at any time. */
static void count_reliable(Connection *connection, size_t sent_bytes) {
    replicator_on_reliable_sent(&connection->replicator, sent_bytes,
                                peer_take_lost_bytes(connection->peer),
                                connection->sessions->clocks->now);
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
    count_reliable(connection,
                   peer_pump_paced(connection->peer, allowed_bytes, replicator->pacer.rate));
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

static bool is_greeted(const Connection *connection) {
    return connection->syncing && connection->schema_has_left;
}

static void send_reliable(Connection *connection, TurnPhase phase) {
    if (connection->peer && !is_greeted(connection)) send_greeting(connection);
    if (connection->peer && is_greeted(connection)) send_within_budget(connection, phase);
}

static bool needs_reliable(const Connection *connection) {
    return connection->peer && (!is_greeted(connection) || connection->world_is_leaving ||
                                has_unsent_messages(connection));
}

static void send_messages(Connection *connection) {
    address_limits_check(connection);
    bool is_turn = has_turn(connection);
    if (!is_turn || needs_reliable(connection))
        send_reliable(connection, is_turn ? BEFORE_STATE : BETWEEN_TURNS);
    connection->sessions->schedule.all.items[connection->index].awaits_only_turn =
        is_turn && connection->peer && !needs_reliable(connection);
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
    if (event->expires_at >=
        sessions->clocks->now + ticks_duration(wait_ticks, simulation_tick_rate(sessions->sim)))
        return;
    connection->has_urgent_event = true;
    connection_wake(connection);
}

static bool has_can_see(const Sessions *sessions) {
    return sessions->sim->filter.keep_hidden;
}

/* NULL while no state may go. A client drops the state of a world that it has not heard of, and
 * keeps what it holds while its player is on the way to another zone. */
static View *view_of(Connection *connection) {
    Player *player = connection_playing(connection);
    View *view = player ? &player->view : &connection->open_view;
    bool awaits_world = connection->world_is_leaving ||
                        (player && player->outbox.sent.worlds < player->outbox.worlds);
    return awaits_world || (!view->world && connection->replicator.slots.count) ? NULL : view;
}

static void survey(SendTurn *turn) {
    Replicator *replicator = &turn->connection->replicator;
    View *view = view_of(turn->connection);
    turn->view = view;
    turn->work.entities_before = replicator->slots.in_view_count;
    if (view && view->world && turn->connection->syncing) {
        view_refresh(view);
        survey_update(&replicator->survey, &replicator->slots, view,
                      &replicator->workspace->viewing);
    }
    turn->work.entities_after = replicator->slots.in_view_count;
}

static Progress progress_of(const Player *player) {
    const PlayerInput *input = &player->input;
    return (Progress){.commands = player->commands,
                      .input = input->held_number,
                      .input_applied_at = input->applied_at,
                      .done_input = input->done_number,
                      .received_input = player->session->input.received};
}

static void send_state(SendTurn *turn) {
    Connection *connection = turn->connection;
    Replicator *replicator = &connection->replicator;
    Player *player = connection_playing(connection);
    Progress progress = player ? progress_of(player) : (Progress){0};
    if (slots_due_count(&replicator->slots)) peer_prefetch_parts(connection->peer);
    if (is_greeted(connection)) count_reliable(connection, peer_pump(connection->peer));
    if ((player && player->outbox.waiting.count) ||
        expiring_waits_for_state(&replicator->expiring, &replicator->slots))
        pacer_hurry_acks(&replicator->pacer, turn->at);
    turn->spare_bytes = replicator_send(replicator, turn->view, progress, turn->at);
    turn->has_sequel = needs_reliable(connection) ||
                       (player && (player->outbox.waiting.count || player->outbox.blobs.count));
    if (connection->peer && !turn->has_sequel) peer_flush(connection->peer);
}

static void survey_and_send_state(SendTurn *turn) {
    Replicator *replicator = &turn->connection->replicator;
    turns_borrow(&replicator->slots.others_queue, &replicator->workspace->spare_queue);
    survey(turn);
    send_state(turn);
    turns_give_back(&replicator->slots.others_queue, &replicator->workspace->spare_queue);
}

/* Events have gone first. State has had what they left, and blobs get what is left now. Outboxes
 * share their memory, so this is for the game's thread. It may share the state's datagram. */
static void send_sequel(const SendTurn *turn) {
    Connection *connection = turn->connection;
    Replicator *replicator = &connection->replicator;
    Player *player = connection_playing(connection);
    if (player && turn->view && player->outbox.waiting.count)
        outbox_release_waiting(&player->outbox, slots_held_through(&replicator->slots));
    /* A piece of a blob that had to wait would hold up the events behind it. */
    if (player && player->outbox.blobs.count && !has_unsent_messages(connection)) {
        outbox_advance_blob(
            &player->outbox, turn->spare_bytes,
            (size_t)(replicator->pacer.rate * to_seconds(replicator->send_interval)),
            &connection->sessions->scratch);
        pacer_on_held_back(&replicator->pacer, turn->at);
    }
    send_reliable(connection, AFTER_STATE);
    if (connection->peer) peer_flush(connection->peer);
}

/* One that is closed stays due, until serve_woken drops it. */
static Stamp next_due(const Connection *connection) {
    if (!connection->peer) return SEND_AT_ONCE;
    return has_turn(connection) || has_unsent_messages(connection)
               ? connection->sessions->sim->universe.tick
               : connection->next_send;
}

static void take_turn(SendTurn *turn) {
    Connection *connection = turn->connection;
    const Sessions *sessions = connection->sessions;
    turn->work.view_is_new = connection->world_is_new;
    connection->world_is_new = connection->has_urgent_event = false;
    while (connection->next_send <= sessions->sim->universe.tick)
        connection->next_send += sessions->send_interval_ticks;
    bool gets_state = connection->peer && connection->syncing;
    if (gets_state && has_can_see(sessions))
        send_state(turn); /* The game's thread has surveyed. */
    else if (gets_state)
        survey_and_send_state(turn);
    turn->next_due = connection->schema_has_left ? next_due(connection) : SEND_AT_ONCE;
}

/* ---- The tick ---- */

static void reschedule(const Connection *connection) {
    connection->sessions->schedule.all.items[connection->index].tick = next_due(connection);
}

static Connection *due_at(const Sessions *sessions, size_t index) {
    return index < sessions->schedule.due.count ? sessions->schedule.due.items[index].client : NULL;
}

static const Connection *turn_at(const SendLane *lane, size_t index) {
    return index < lane->turns.count ? lane->turns.items[index].connection : NULL;
}

/* Since its last turn, all of a connection has left the cache. Each step of these two follows the
 * pointers that the one before has fetched. */
static void prefetch_messages(const Sessions *sessions, size_t index) {
    const Connection *next = due_at(sessions, index + 4), *later = due_at(sessions, index + 8);
    prefetch(later, offsetof(Connection, open_view));
    if (later) __builtin_prefetch(&later->probation_until);
    if (next && next->player) prefetch(&next->player->outbox, offsetof(Outbox, forgotten));
    if (next) peer_prefetch(next->peer);
}

static void prefetch_turns(const SendLane *lane, size_t index) {
    const Connection *next = turn_at(lane, index + 1), *later = turn_at(lane, index + 2);
    prefetch(turn_at(lane, index + 3), sizeof(Connection));
    if (later) {
        peer_prefetch(later->peer);
        prefetch(later->player, offsetof(Player, name));
        replicator_prefetch(&later->replicator);
    }
    if (next) slots_prefetch_due(&next->replicator.slots);
    if (next && next->player)
        prefetch(handles_find(&next->sessions->sim->universe.entities, next->player->view.followed),
                 offsetof(Entity, changes));
}

/* One whose turn is put off keeps its old tick, and so goes first in the next. */
static void send_ahead_of_state(Connection *connection) {
    /* A greeting goes straight to the socket, so it waits until the game has had its part. */
    if (!connection->schema_has_left) {
        connection_wake(connection);
        return;
    }
    bool was_woken =
        connection->sessions->schedule.all.items[connection->index].tick == SEND_AT_ONCE;
    send_messages(connection);
    if (was_woken || !has_turn(connection)) reschedule(connection);
}

/* can_see gets half of the time at most, or none would be left to send what it has let through. */
void prepare_turns(Sessions *sessions, Micros tick_due_at) {
    Micros began_at = clocks_read(sessions->clocks);
    uint32_t tick_rate = simulation_tick_rate(sessions->sim);
    Micros least = ticks_duration(SENDING_PERCENT_MIN, tick_rate) / 100;
    Micros deadline =
        MAX(tick_due_at + ticks_duration(SENDING_PERCENT, tick_rate) / 100, began_at + least);
    bool has_time = true;
    send_schedule_begin_tick(&sessions->schedule, sessions->sim->universe.tick);
    sessions->turns_wanted = sessions->schedule.left_out_count;
    for (size_t i = 0; i < sessions->schedule.due.count; i++) {
        Connection *connection = due_at(sessions, i);
        prefetch_messages(sessions, i);
        send_ahead_of_state(connection);
        sessions->turns_wanted += has_turn(connection);
        if (!has_turn(connection) || !has_time || i >= sessions->schedule.front_count) continue;
        SendTurn turn = {.connection = connection, .index = connection->index};
        if (has_can_see(sessions)) {
            survey(&turn);
            has_time = clocks_read(sessions->clocks) < began_at + (deadline - began_at) / 2;
        }
        ARRAY_PUSH(connection->lane->turns, turn);
    }
    sessions->sending_deadline = MAX(deadline, clocks_read(sessions->clocks) + least);
}

static void give_turns(void *context, size_t lane_index) {
    const Sessions *sessions = context;
    SendLane *lane = &sessions->lanes[lane_index];
    for (; lane->given < lane->turns.count; lane->given++) {
        SendTurn *turn = &lane->turns.items[lane->given];
        turn->at = clocks_read(sessions->clocks);
        if (turn->at >= sessions->sending_deadline) break;
        prefetch_turns(lane, lane->given);
        take_turn(turn);
    }
    transport_send_batch(sessions->transport, lane_index);
}

/* Returns how many were given. */
static size_t finish_turns(Sessions *sessions, SendLane *lane) {
    size_t given = lane->given;
    for (size_t i = 0; i < given; i++) {
        const SendTurn *turn = &lane->turns.items[i];
        send_schedule_charge(&sessions->schedule, turn->index, turn->work);
        if (turn->has_sequel) send_sequel(turn);
        sessions->schedule.all.items[turn->index].tick =
            turn->has_sequel ? next_due(turn->connection) : turn->next_due;
    }
    lane->turns.count = lane->given = 0;
    return given;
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

void send_due(Sessions *sessions) {
    Micros began_at = clocks_read(sessions->clocks);
    workers_run(sessions->workers, give_turns, sessions);
    size_t given = 0;
    for (size_t i = 0; i < sessions->options.threads; i++)
        given += finish_turns(sessions, &sessions->lanes[i]);
    size_t put_off = sessions->turns_wanted - given;
    send_schedule_end_tick(&sessions->schedule, given, put_off);
    sessions->tally.overloaded_ticks += put_off > 0;
    sessions->tally.turns_put_off += put_off;
    serve_woken(sessions);
    transport_flush(sessions->transport, sessions->clocks->now);
    sessions->tally.sending_time += clocks_read(sessions->clocks) - began_at;
}
