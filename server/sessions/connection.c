#include "server/app/host.h"

#include <string.h>

/* Each command may bring a sight and an input with it. Packets are acks and input. */
enum {
    MESSAGES_PER_SECOND_MAX = 4 * COMMANDS_PER_SECOND_MAX,
    MESSAGE_BURST_MAX = 4 * COMMAND_BURST_MAX,
    PACKETS_PER_SECOND_MAX = 500,
};

static void send_sync_packet(void *context, Bytes packet) {
    peer_send_packet(((Connection *)context)->peer, packet);
}

static Stamp send_interval_ticks(const Host *host) {
    return MAX(TICKS_PER_SECOND / host->options.sends_per_second, 1);
}

static void close_peer(Host *host, Peer *peer, const char *code, const char *text) {
    tally_code(&host->tally.closes, code);
    peer_close(peer, code, text);
}

/* How much longer a probe takes behind the schema than ahead of it gives the link's rate, before
 * any state is sent. A browser gets nothing ahead of the schema. */
static void probe_beside_schema(Connection *connection) {
    if (peer_is_for_browser(connection->peer)) return;
    peer_flush(connection->peer);
    replicator_send_probe(&connection->replicator, connection->host->now);
    peer_flush(connection->peer);
}

static void on_connected(Host *host, Peer *peer) {
    if (host->stopping) {
        close_peer(host, peer, CODE_STOPPING, TEXT_STOPPING);
        return;
    }
    if (peer_packet_bytes_max(peer) <
        SYNC_ENVELOPE_BYTES_MAX + host->schema->largest_record_bytes) {
        close_peer(host, peer, CODE_PROTOCOL, "The client's MTU is too small for this game");
        return;
    }
    Connection *connection = NEW(Connection);
    *connection = (Connection){
        .host = host,
        .peer = peer,
        .ip = peer_address(peer).ip,
        /* Staggered, so that each tick serves an equal share. */
        .next_send = host->universe.tick + host->connections_made++ % send_interval_ticks(host),
        .replicator = {.shared = &host->replication,
                       .packet_bytes_max = peer_packet_bytes_max(peer),
                       .packet_overhead_bytes = peer_packet_overhead_bytes(peer),
                       .send_interval = ticks_duration((int64_t)send_interval_ticks(host)),
                       .heartbeat_interval = peer_is_for_browser(peer) ? BROWSER_HEARTBEAT_INTERVAL
                                                                       : HEARTBEAT_INTERVAL,
                       .send = send_sync_packet,
                       .context = connection},
        .input = {.expires_at = NEVER},
        .command_limit = rate_limit(COMMANDS_PER_SECOND_MAX, COMMAND_BURST_MAX),
        .message_limit = rate_limit(MESSAGES_PER_SECOND_MAX, MESSAGE_BURST_MAX),
        .packet_limit = rate_limit(PACKETS_PER_SECOND_MAX, PACKETS_PER_SECOND_MAX)};
    replicator_start(&connection->replicator, peer_rtt(peer), host->now);
    connection->replicator.pacer.starts_in_haste = peer_is_hasty(peer);
    serving_add(connection);
    peer_set_data(peer, connection);
    address_limits_on_connected(connection);
    if (!connection->peer) return;
    peer_pump(peer); /* The handshake's bytes are long gone, and must not count. */
    probe_beside_schema(connection);
    peer_send_shared(peer, buffer_bytes(&host->schema_message));
    connection_send_commands(connection);
}

/* Every end of a connection comes through here, so no player is left waiting for ever. */
static void part_with_player(Connection *connection) {
    const Host *host = connection->host;
    Player *player = connection->player;
    if (player) {
        bool can_resume = player->state == PLAYER_PLAYING && !player->transient;
        player->deadline = host->now + (can_resume ? host->options.grace : 0);
        player->connection = NULL;
    }
    if (connection->pending_login) connection->pending_login->session = NULL;
    connection->pending_login = NULL;
    connection->player = NULL;
    connection->peer = NULL;
    serving_wake(connection);
}

void connection_close(Connection *connection, const char *code, const char *text) {
    if (connection->peer) close_peer(connection->host, connection->peer, code, text);
    part_with_player(connection);
}

void connection_destroy(Connection *connection) {
    replicator_free(&connection->replicator);
    queue_free(&connection->early_commands);
    free(connection);
}

/* Ends the player too. */
static void dismiss(Connection *connection, const char *code, const char *text) {
    if (connection->player)
        player_remove(connection->host, connection->player, code, text);
    else
        connection_close(connection, code, text);
}

/* Only answers to a client's own mistakes can fill the stream, since events wait in the outbox. */
void connection_send(Connection *connection, Bytes message) {
    if (!connection->peer || peer_send_message(connection->peer, message)) return;
    peer_discard_backlog(connection->peer);
    connection_close(connection, CODE_LIMIT, TEXT_TOO_SLOW);
}

void connection_send_error(Connection *connection, const char *text) {
    connection->host->tally.rejections++;
    connection_send(connection, MESSAGE(&connection->host->scratch, MESSAGE_ERROR, freshet_int(0),
                                        freshet_string(text)));
}

void connection_show_world(Connection *connection, Point bounds) {
    uint8_t epoch = replicator_new_epoch(&connection->replicator);
    connection->world_is_new = connection->world_is_leaving = true;
    if (connection->peer) peer_hurry_next_piece(connection->peer);
    serving_expect_new_view(connection);
    connection_send(connection,
                    MESSAGE(&connection->host->scratch, MESSAGE_WORLD, freshet_int(epoch),
                            freshet_int(bounds.x / EIGHTHS_PER_UNIT),
                            freshet_int(bounds.y / EIGHTHS_PER_UNIT)));
}

/* An event that would not last until the next turn gets a turn of its own. */
void connection_send_expiring(Connection *connection, SharedEvent *event) {
    const Host *host = connection->host;
    expiring_add(&connection->replicator.expiring, event);
    int64_t wait_ticks = (int64_t)(connection->next_send - host->universe.tick) + 1;
    if (event->expires_at >= host->now + ticks_duration(wait_ticks)) return;
    connection->has_urgent_event = true;
    serving_wake(connection);
}

static void on_watch(Connection *connection) {
    Host *host = connection->host;
    connection->syncing = true;
    bool is_open = host->game->open_view && !host->options.tokens.required;
    if (!is_open || connection->player || connection->open_view.world) return;
    connection->open_view = (View){.world = &host->home->world,
                                   .center = realm_open_view_center(host, host->home),
                                   .radius = (int32_t)host->options.view_radius * EIGHTHS_PER_UNIT};
    connection_show_world(connection, host->home->world.bounds);
}

/* A page that may only be reloading asks for its player to be kept a little longer. */
static void on_leave(Connection *connection, Items items) {
    Micros linger = MILLIS(take_u32(&items));
    Player *player = connection->player;
    if (!player || !linger) {
        dismiss(connection, CODE_LEFT, "Left");
        return;
    }
    connection_close(connection, CODE_LEFT, "Left");
    player->deadline = MIN(player->deadline, connection->host->now + linger);
    player_check(connection->host, player);
}

static void on_message(Connection *connection, Bytes bytes) {
    Host *host = connection->host;
    Message message;
    Failure failure;
    bool readable = message_decode(&host->decoder, bytes, &message, &failure);
    bool is_command = message.type == MESSAGE_COMMAND;
    if (!rate_limit_take(is_command ? &connection->command_limit : &connection->message_limit,
                         host->now)) {
        dismiss(connection, CODE_LIMIT, "Too many commands: the limit is 100 a second");
        return;
    }
    if (!address_limits_on_message(connection, &message)) return;
    if (is_command && bytes.size > COMMAND_BYTES_MAX)
        readable = fail(&failure, "%zu bytes is more than %d", bytes.size, COMMAND_BYTES_MAX);
    if (!readable) failure_prefix(&failure, is_command ? "malformed command" : "malformed message");

    if (is_command)
        commands_on_command(connection, &message, readable ? NULL : failure.text);
    else if (!readable)
        connection_send_error(connection, failure.text);
    else if (message.type == MESSAGE_WATCH)
        on_watch(connection);
    else if (message.type == MESSAGE_LOGIN)
        login_on_message(connection, take_value(&message.items));
    else if (message.type == MESSAGE_INPUT)
        commands_on_input(connection, message.items);
    else if (message.type == MESSAGE_SIGHT)
        connection->has_sight = sight_decode(message.items, &connection->sight);
    else if (message.type == MESSAGE_LEAVE)
        on_leave(connection, message.items);
}

static void on_packet(Connection *connection, Bytes bytes) {
    Host *host = connection->host;
    Message message;
    Ack ack;
    prefetch(connection, sizeof *connection);
    replicator_prefetch(&connection->replicator);
    if (connection->player) prefetch(&connection->player->outbox, sizeof(Outbox));
    if (!rate_limit_take(&connection->packet_limit, host->now) ||
        !message_decode(&host->decoder, bytes, &message, &(Failure){0}))
        return;
    if (message.type == MESSAGE_INPUT) commands_on_input(connection, message.items);
    if (message.type != MESSAGE_ACK || !ack_decode(message.items, &ack)) return;
    replicator_on_ack(&connection->replicator, &ack, host->now);
    peer_set_loss(connection->peer, connection->replicator.pacer.link.loss);
    if (connection->player) outbox_confirm(&connection->player->outbox, ack.events);
    if (connection_has_unsent(connection)) serving_wake(connection);
}

static void on_closed(Connection *connection, bool left) {
    Player *player = connection->player;
    tally_code(&connection->host->tally.closes, left ? CODE_LEFT : CODE_LOST);
    part_with_player(connection);
    if (player && left)
        player_remove(connection->host, player, CODE_LEFT, "Left");
    else if (player)
        player_check(connection->host, player);
}

void connection_on_event(Host *host, const TransportEvent *event) {
    Connection *connection = peer_data(event->peer);
    switch (event->type) {
    case TRANSPORT_CONNECTED: on_connected(host, event->peer); break;
    case TRANSPORT_MESSAGE: on_message(connection, event->bytes); break;
    case TRANSPORT_PACKET: on_packet(connection, event->bytes); break;
    case TRANSPORT_CLOSED: on_closed(connection, !strcmp(event->code, CODE_LEFT)); break;
    }
}

static Player *playing(const Connection *connection) {
    Player *player = connection->player;
    return player && player->state == PLAYER_PLAYING ? player : NULL;
}

static void send_outbox_item(Connection *connection, OutboxItem item) {
    if (item.message.size)
        connection_send(connection, item.message);
    else
        connection_show_world(connection, item.world_bounds);
}

void connection_send_outbox(Connection *connection) {
    for (OutboxItem item;
         connection->player && outbox_next_unsent(&connection->player->outbox, &item);)
        send_outbox_item(connection, item);
}

bool connection_has_unsent(const Connection *connection) {
    return peer_waiting_bytes(connection->peer) ||
           (connection->player && outbox_has_unsent(&connection->player->outbox));
}

/* The stream is given only what it can send, so that a backlog stays shared in the outbox. */
static void send_within_budget(Connection *connection, TurnPhase phase) {
    Replicator *replicator = &connection->replicator;
    Micros now = connection->host->now;
    size_t waiting_bytes = peer_waiting_bytes(connection->peer);
    if (connection->player && outbox_has_unsent(&connection->player->outbox))
        waiting_bytes += outbox_unsent_bytes(&connection->player->outbox);
    size_t allowed_bytes = replicator_reliable_allowance(replicator, waiting_bytes, phase, now);
    for (OutboxItem item; connection->player &&
                          peer_waiting_bytes(connection->peer) < allowed_bytes + PACKET_BYTES_MAX &&
                          !connection->world_is_leaving &&
                          outbox_next_unsent(&connection->player->outbox, &item);)
        send_outbox_item(connection, item);
    if (!connection->peer) return;
    size_t sent_bytes = peer_pump_paced(connection->peer, allowed_bytes, replicator->pacer.rate);
    replicator_on_reliable_sent(replicator, sent_bytes, peer_take_lost_bytes(connection->peer),
                                now);
    if (!connection->world_is_leaving || peer_waiting_bytes(connection->peer)) return;
    connection->world_is_leaving = false;
    connection->world_is_new = true;
}

/* Until a client has the schema and asks for state, its acks are not to be relied on. */
static void send_greeting(Connection *connection) {
    replicator_on_greeting_sent(&connection->replicator, peer_pump(connection->peer),
                                connection->host->now);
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

void connection_send_commands(Connection *connection) {
    send_reliable(connection, connection_has_turn(connection) ? BEFORE_STATE : BETWEEN_TURNS);
}

/* The client would drop state for a world that it has not heard of. */
static View *view_to_send(Connection *connection) {
    Player *player = playing(connection);
    if (connection->world_is_leaving || (player && outbox_has_unsent_world(&player->outbox)))
        return NULL;
    return player ? &player->view : &connection->open_view;
}

static void send_state(Connection *connection, Micros now) {
    Host *host = connection->host;
    Replicator *replicator = &connection->replicator;
    Player *player = playing(connection);
    const InputState *input = &connection->input;
    Progress progress = {.commands = player ? player->commands : 0,
                         .input = input->expired ? 0 : input->number,
                         .input_applied_at = input->applied_at};
    if ((player && player->outbox.waiting.count) ||
        expiring_waits_for_state(&replicator->expiring, &replicator->slots))
        pacer_hurry_acks(&replicator->pacer, now);
    View *view = view_to_send(connection);
    size_t spare_bytes = replicator_send(replicator, view, progress, now);
    if (!player) return;

    if (view && player->outbox.waiting.count)
        outbox_release_waiting(&player->outbox, slots_held_through(&replicator->slots));
    /* A piece that had to wait would hold up the events behind it. */
    if (player->outbox.blobs.count && !connection_has_unsent(connection)) {
        outbox_advance_blob(
            &player->outbox, spare_bytes,
            (size_t)(replicator->pacer.rate * to_seconds(replicator->send_interval)),
            &host->scratch);
        pacer_on_held_back(&replicator->pacer, now);
    }
}

bool connection_has_turn(const Connection *connection) {
    return connection->peer && (connection->host->universe.tick >= connection->next_send ||
                                connection->world_is_new || connection->has_urgent_event);
}

/* Commands have gone first; state gets what is left, and blobs what is left then. */
void connection_take_turn(Connection *connection, Micros now) {
    Host *host = connection->host;
    connection->world_is_new = connection->has_urgent_event = false;
    while (connection->next_send <= host->universe.tick)
        connection->next_send += send_interval_ticks(host);
    if (!connection->syncing) return;
    send_state(connection, now);
    send_reliable(connection, AFTER_STATE);
    if (connection->peer) peer_flush(connection->peer);
}
