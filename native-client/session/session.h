/* One player's conversation with a server, over one connection after another. It owns no transport
 * and reads no clock, so the gateway runs thousands of them on one socket.
 *
 * Give it one transport event, then take its events until there are none: they, and the state that
 * they describe, last until the next session_receive.
 */
#pragma once

#include "native-client/replica/prediction.h"
#include "native-client/session/calls.h"
#include "native-client/session/input_log.h"
#include "native-client/session/receipts.h"
#include "native-client/session/transfer_target.h"
#include "protocol/transport/transport.h"
#include "support/containers/queue.h"
#include "support/rate_limit.h"

typedef struct Login {
    bool wanted;    /* Sent as soon as there is a schema, on this connection and on later ones. */
    bool pending;   /* Sent, and not answered yet. */
    bool transient; /* Asks the server not to wait for a resume. */
    char *name;     /* NULL lets the server choose. */
    char *join_json;
    char *secret, *token;
    char *game;
    uint32_t game_version;
    char *resume_token, *player_name; /* Set once welcomed. */
    char *zone;
    bool saved;
    char *ticket; /* From a transfer until the answer to its login. */
    Micros sent_at;
} Login;

/* What the payload was for. Whatever else is on the wire is headers. */
typedef struct Traffic {
    uint64_t state_bits, repeat_bits; /* Records that changed something, and the others. */
    uint64_t move_records, move_bits; /* Those of the first that had only motion. */
    uint64_t received_message_bytes, sent_command_bytes, sent_ack_bytes;
} Traffic;

void traffic_count(Traffic *traffic, const Record *record, bool was_news);

struct Session {
    FreshetState state;
    bool watch, leaving;
    Peer *peer; /* NULL between connections. */
    Login login;
    TransferTarget target;
    Schema *schema, *retired_schema; /* Events may still point into the one before. */
    Buffer schema_message;

    /* Coming down. */
    uint8_t epoch;
    bool synced;
    bool has_had_sync; /* On this connection, in any epoch. A probe is none. */
    Micros heard_at;
    Tick newest_tick;
    Receipts receipts;
    Replica replica;
    ServerClock clock;
    Micros visible_listed_at;
    ViewNote view;
    StatusNote status;
    uint32_t events_received, rejections_received;
    Buffer blob;

    /* Going up. */
    Queue unconfirmed_commands;
    uint32_t confirmed_commands;
    RateLimit command_limit;
    PendingCalls calls;
    InputLog input;
    Prediction prediction;

    Traffic traffic;
    Events events;
    size_t events_taken;
    Decoder decoder;
    Arena event_arena, call_arena;
    Buffer scratch;
    Failure error; /* Why the last call failed. */
};

/* Uses everything in the options but the address and `persistent`. */
Session *session_create(const FreshetClientOptions *options);

/* The caller closes or abandons `session->peer` itself. */
void session_destroy(Session *session);

/* Takes CONNECTED, MESSAGE and PACKET. `blind` is how long the socket had gone unwatched.
 * After FRESHET_EVENT_TRANSFER the session has dropped its peer, and the caller dials `target`. */
void session_receive(Session *session, const TransportEvent *event, Micros now, Micros blind);

/* After TRANSPORT_CLOSED, one of these: wait for another connection, or end for good. */
void session_interrupt(Session *session, const char *code, const char *text);
void session_close(Session *session, const char *code, const char *text);

const FreshetEvent *session_next_event(Session *session);

/* Sends the acks and input that are due. */
void session_update(Session *session, Micros now);
Micros session_next_update(const Session *session);

FreshetResult session_login(Session *session, const char *name, const char *join_json, Micros now);
FreshetResult session_send(Session *session, const char *op, FreshetValue args, Micros now);
FreshetResult session_call(Session *session, const char *op, FreshetValue args, uint64_t call,
                           Micros now);
FreshetResult session_hold(Session *session, FreshetValue input, Micros now);
void session_leave(Session *session);

/* Whether the player is between connections, and will be back with its last commands. */
bool session_is_resuming(const Session *session);

/* How long the server has owed us something. It owes nothing before a watch or a login. */
Micros session_silence(const Session *session, Micros now);

/* The moment at which other entities are drawn. */
Moment session_render_moment(Session *session, Micros now);

/* Between the session's own files. */
void session_emit(Session *session, FreshetEventType type, const char *name, const char *text);
void session_keep_string(char **owned, const char *text);
void session_send_login(Session *session, Micros now);
void session_send_leave(Session *session);
void session_confirm_commands(Session *session, uint32_t count);
void session_send_due_ack(Session *session, Micros now);
