#include "server/sessions/sessions.h"

#include <string.h>

enum {
    HELD_BYTES_MAX = 64 << 10
};

static void on_connected(Sessions *sessions, Peer *peer) {
    Connection *connection = connection_create(sessions, peer);
    if (connection) address_limits_on_connected(connection);
    if (connection && connection->peer) send_schema(connection);
}

/* Ends the player too. */
static void dismiss(Connection *connection, const char *code, const char *text) {
    if (connection->player)
        player_session_end(connection->player->session, code, text);
    else
        connection_close(connection, code, text);
}

static void on_watch(Connection *connection) {
    const Simulation *sim = connection->sessions->sim;
    connection->syncing = true;
    bool is_open = sim->game->open_view && !connection->sessions->options.requires_token;
    if (!is_open || connection->player || connection->open_view.world) return;
    connection->open_view =
        (View){.world = sim->worlds.home,
               .center = worlds_home_center(&sim->worlds),
               .radius = view_radius_steps(sim->options.view_radius, &sim->schema->space)};
    connection_show_world(connection, &sim->worlds.home->space);
}

/* A page that may only be reloading asks for its player to be kept a little longer. */
static void on_leave(Connection *connection, Items items) {
    Micros linger = MILLIS(take_u32(&items));
    if (!connection->player || !linger) {
        dismiss(connection, CODE_LEFT, "Left");
        return;
    }
    PlayerSession *session = connection->player->session;
    connection_close(connection, CODE_LEFT, "Left");
    session->has_left = true;
    session->deadline = MIN(session->deadline, connection->sessions->clocks->now + linger);
    player_session_check(session);
}

/* Returns why it cannot be read, or NULL. Its type is known either way. */
static const char *decode(Sessions *sessions, Bytes bytes, Message *message, Failure *failure) {
    bool readable = message_decode(&sessions->decoder, bytes, message, failure);
    bool is_command = message->type == MESSAGE_COMMAND;
    if (is_command && bytes.size > COMMAND_BYTES_MAX)
        readable = fail(failure, "%zu bytes is more than %d", bytes.size, COMMAND_BYTES_MAX);
    if (readable) return NULL;
    failure_prefix(failure, is_command ? "malformed command" : "malformed message");
    return failure->text;
}

static void dispatch(Connection *connection, Message *message, const char *problem) {
    if (message->type == MESSAGE_COMMAND)
        commands_on_command(connection, message->items, problem);
    else if (problem)
        connection_send_error(connection, problem);
    else if (message->type == MESSAGE_WATCH)
        on_watch(connection);
    else if (message->type == MESSAGE_LOGIN)
        login_on_message(connection, take_value(&message->items));
    else if (message->type == MESSAGE_INPUT)
        session_input_on_message(connection, message->items);
    else if (message->type == MESSAGE_SIGHT)
        connection->has_sight = sight_decode(message->items, &connection->sight);
    else if (message->type == MESSAGE_LEAVE)
        on_leave(connection, message->items);
}

/* A client cannot know that its login waits for the store, so what it sends behind it is held. A
 * leave with nothing ahead of it ends the login at once, before that can take a name. */
static bool must_wait(const Connection *connection, MessageType type) {
    return connection->pending_login &&
           (type == MESSAGE_COMMAND || type == MESSAGE_INPUT || type == MESSAGE_SIGHT ||
            (type == MESSAGE_LEAVE && connection->held.count));
}

static void on_message(Connection *connection, Bytes bytes) {
    Message message;
    Failure failure;
    const char *problem = decode(connection->sessions, bytes, &message, &failure);
    RateLimit *limit =
        message.type == MESSAGE_COMMAND ? &connection->command_limit : &connection->message_limit;
    if (!rate_limit_take(limit, connection->sessions->clocks->now)) {
        dismiss(connection, CODE_LIMIT, "Too many commands: the limit is 100 a second");
        return;
    }
    if (!address_limits_on_message(connection, &message)) return;
    if (!must_wait(connection, message.type))
        dispatch(connection, &message, problem);
    else if (queue_size_bytes(&connection->held) + bytes.size <= HELD_BYTES_MAX)
        queue_push(&connection->held, bytes);
    else
        connection_close(connection, CODE_LIMIT, "Too many commands before the welcome");
}

static void on_packet(Connection *connection, Bytes bytes) {
    Sessions *sessions = connection->sessions;
    Micros now = sessions->clocks->now;
    Message message;
    Ack ack;
    prefetch(connection, sizeof *connection);
    replicator_prefetch(&connection->replicator);
    if (connection->player) prefetch(&connection->player->outbox, sizeof(Outbox));
    if (!rate_limit_take(&connection->packet_limit, now) ||
        !message_decode(&sessions->decoder, bytes, &message, &(Failure){0}))
        return;
    if (message.type == MESSAGE_INPUT) session_input_on_message(connection, message.items);
    if (message.type != MESSAGE_ACK || !ack_decode(message.items, &ack)) return;
    replicator_on_ack(&connection->replicator, &ack, now);
    peer_set_loss(connection->peer, connection->replicator.pacer.link.loss);
    if (connection->player) outbox_confirm(&connection->player->outbox, ack.events);
    if (has_unsent_messages(connection)) connection_wake(connection);
}

static void on_closed(Connection *connection, bool left) {
    Player *player = connection->player;
    tally_code(&connection->sessions->tally.closes, left ? CODE_LEFT : CODE_LOST);
    connection_on_closed(connection);
    if (player && left)
        player_session_end(player->session, CODE_LEFT, "Left");
    else if (player)
        player_session_check(player->session);
}

void receive_event(Sessions *sessions, const TransportEvent *event) {
    Connection *connection = peer_data(event->peer);
    switch (event->type) {
    case TRANSPORT_CONNECTED: on_connected(sessions, event->peer); break;
    case TRANSPORT_MESSAGE: on_message(connection, event->bytes); break;
    case TRANSPORT_PACKET: on_packet(connection, event->bytes); break;
    case TRANSPORT_CLOSED: on_closed(connection, !strcmp(event->code, CODE_LEFT)); break;
    }
}

static bool receive_held(Sessions *sessions) {
    for (; sessions->released.count; sessions->released.count--) {
        Connection *connection = sessions->released.items[sessions->released.count - 1];
        if (!connection->peer || !connection->held.count) {
            queue_free(&connection->held);
            continue;
        }
        Message message;
        Failure failure;
        const char *problem = decode(sessions, queue_pop(&connection->held), &message, &failure);
        dispatch(connection, &message, problem);
        return true;
    }
    return false;
}

/* Held messages go first, so that no later message of the same client overtakes them. */
bool receive_next(Sessions *sessions) {
    if (receive_held(sessions)) return true;
    TransportEvent event;
    if (!transport_poll(sessions->transport, sessions->clocks->now, &event)) return false;
    receive_event(sessions, &event);
    return true;
}
