/* One peer of the transport, from its handshake until the end of the tick in which it closes. */
#pragma once

#include "protocol/transport/transport.h"
#include "server/game/player.h"
#include "server/replication/replicator.h"
#include "support/ip.h"
#include "support/rate_limit.h"

#define TEXT_STOPPING "The server is stopping"

typedef struct Connection {
    struct Sessions *sessions;
    Peer *peer; /* NULL once it is closed. */
    Player *player;
    size_t index; /* Among the connections, and in the send schedule. */

    /* For sending.c. */
    struct SendLane *lane;
    Stamp next_send;
    bool syncing; /* It has asked to watch or to log in. */
    bool schema_has_left;
    bool world_is_leaving; /* The message that announces a world still waits in the stream. */
    bool world_is_new;     /* A world's first state does not wait for `next_send`. */
    bool has_urgent_event; /* An event that expires cannot wait for `next_send`. */
    View open_view;        /* What it sees without a player. */
    Replicator replicator;

    /* For receiving.c, commands.c, input.c and login.c. */
    RateLimit command_limit, message_limit, packet_limit, input_limit;
    bool sends_plain_input;
    Sight sight;
    bool has_sight; /* It belongs to the next command. */
    struct PendingLogin *pending_login;
    Queue held; /* Messages that came behind that login, and wait for its answer. */

    /* For address_limits.c. */
    Ip ip;        /* The player's own, even through a gateway. */
    bool counted; /* Against that address. */
    bool has_spoken;
    Micros probation_until; /* Above 0 while it is one too many for its address. */
    Micros login_deadline;
} Connection;

/* NULL if the peer cannot be served, and has been told so. */
Connection *connection_create(struct Sessions *sessions, Peer *peer);

/* Its player has the grace time to resume, unless it never would. */
void connection_close(Connection *connection, const char *code, const char *text);

/* The same, for one that the transport has closed already. */
void connection_on_closed(Connection *connection);
void connection_destroy(Connection *connection);

/* Has this tick send its reliable messages, whether it is its turn or not. */
void connection_wake(const Connection *connection);

/* These pass the outbox by, so they do not survive the connection. */
void connection_send(Connection *connection, Bytes message);
void connection_send_error(Connection *connection, const char *text);
void connection_show_world(Connection *connection, const Space *space);

static inline Player *connection_playing(const Connection *connection) {
    Player *player = connection->player;
    return player && player->state == PLAYER_PLAYING ? player : NULL;
}
