#include "server/sessions/connection.h"

#include "server/sessions/sessions.h"

/* Each command may bring a sight and an input with it. Packets are acks and input. */
enum {
    MESSAGES_PER_SECOND_MAX = 4 * COMMANDS_PER_SECOND_MAX,
    MESSAGE_BURST_MAX = 4 * COMMAND_BURST_MAX,
    PACKETS_PER_SECOND_MAX = 500,
    INPUTS_PER_SECOND_MAX = 500,
};

static void send_sync_packet(void *context, Bytes packet) {
    peer_send_packet(((Connection *)context)->peer, packet);
}

static void close_peer(Sessions *sessions, Peer *peer, const char *code, const char *text) {
    tally_code(&sessions->tally.closes, code);
    peer_close(peer, code, text);
}

Connection *connection_create(Sessions *sessions, Peer *peer) {
    const Simulation *sim = sessions->sim;
    if (sim->stopping) {
        close_peer(sessions, peer, CODE_STOPPING, TEXT_STOPPING);
        return NULL;
    }
    if (peer_packet_bytes_max(peer) < SYNC_ENVELOPE_BYTES_MAX + sim->schema->largest_record_bytes +
                                          sim->schema->step_report_bytes_max) {
        close_peer(sessions, peer, CODE_PROTOCOL, "The client's MTU is too small for this game");
        return NULL;
    }
    Stamp interval_ticks = sessions->send_interval_ticks;
    SendLane *lane = &sessions->lanes[peer_lane(peer)];
    Connection *connection = NEW(Connection);
    *connection = (Connection){
        .sessions = sessions,
        .peer = peer,
        .index = sessions->connections.count,
        .ip = peer_address(peer).ip,
        .lane = lane,
        /* Turns are staggered, so that each tick serves an equal share. */
        .next_send = sim->universe.tick + sessions->connections_made++ % interval_ticks,
        .replicator = {.shared = &sessions->replication,
                       .workspace = &lane->workspace,
                       .packet_bytes_max = peer_packet_bytes_max(peer),
                       .packet_overhead_bytes = peer_packet_overhead_bytes(peer),
                       .send_interval =
                           ticks_duration((int64_t)interval_ticks, simulation_tick_rate(sim)),
                       .heartbeat_interval = peer_is_for_browser(peer) ? BROWSER_HEARTBEAT_INTERVAL
                                                                       : HEARTBEAT_INTERVAL,
                       .send = send_sync_packet,
                       .context = connection},
        .input_limit = rate_limit(INPUTS_PER_SECOND_MAX, INPUTS_PER_SECOND_MAX),
        .command_limit = rate_limit(COMMANDS_PER_SECOND_MAX, COMMAND_BURST_MAX),
        .message_limit = rate_limit(MESSAGES_PER_SECOND_MAX, MESSAGE_BURST_MAX),
        .packet_limit = rate_limit(PACKETS_PER_SECOND_MAX, PACKETS_PER_SECOND_MAX)};
    replicator_start(&connection->replicator, peer_is_for_browser(peer) ? 0 : peer_rtt(peer),
                     sessions->clocks->now);
    ARRAY_PUSH(sessions->connections, connection);
    send_schedule_add(&sessions->schedule, connection);
    peer_set_data(peer, connection);
    return connection;
}

/* Every end of a connection comes through here, so no player is left waiting for ever. */
void connection_on_closed(Connection *connection) {
    if (connection->player) player_session_on_disconnected(connection->player->session);
    if (connection->pending_login) connection->pending_login->session = NULL;
    connection->player = NULL;
    connection->pending_login = NULL;
    connection->peer = NULL;
    connection_wake(connection);
}

void connection_close(Connection *connection, const char *code, const char *text) {
    if (connection->peer) close_peer(connection->sessions, connection->peer, code, text);
    connection_on_closed(connection);
}

void connection_destroy(Connection *connection) {
    Sessions *sessions = connection->sessions;
    for (size_t i = sessions->released.count; i--;)
        if (sessions->released.items[i] == connection) ARRAY_SWAP_REMOVE(sessions->released, i);
    sessions->connections.items[sessions->connections.count - 1]->index = connection->index;
    ARRAY_SWAP_REMOVE(sessions->connections, connection->index);
    ARRAY_SWAP_REMOVE(sessions->schedule.all, connection->index);
    replicator_free(&connection->replicator);
    queue_free(&connection->held);
    free(connection);
}

void connection_wake(const Connection *connection) {
    connection->sessions->schedule.all.items[connection->index].tick = SEND_AT_ONCE;
}

/* Only answers to a client's own mistakes can fill the stream, since events wait in the outbox. */
void connection_send(Connection *connection, Bytes message) {
    if (!connection->peer || peer_send_message(connection->peer, message)) return;
    peer_discard_backlog(connection->peer);
    connection_close(connection, CODE_LIMIT, "The connection is too slow for the game's messages");
}

void connection_send_error(Connection *connection, const char *text) {
    connection->sessions->tally.errors++;
    connection_send(connection, MESSAGE(&connection->sessions->scratch, MESSAGE_ERROR,
                                        freshet_int(0), freshet_string(text)));
}

void connection_show_world(Connection *connection, const Space *space) {
    Sessions *sessions = connection->sessions;
    uint8_t epoch = replicator_new_epoch(&connection->replicator);
    connection->world_is_new = connection->world_is_leaving = true;
    if (connection->peer) peer_hurry_next_piece(connection->peer);
    send_schedule_expect_new_view(&sessions->schedule, connection->index);
    connection_wake(connection);
    connection_send(connection, space_encode_world(space, epoch, &sessions->scratch));
}
