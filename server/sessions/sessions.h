/* The server's side of its clients: all that lies between the socket and the simulation.
 *
 * Nothing here calls the game. What the game is to hear of goes into the inbox. */
#pragma once

#include "protocol/security/certificate.h"
#include "server/accounts/accounts.h"
#include "server/game/simulation.h"
#include "server/sessions/address_limits.h"
#include "server/sessions/connection.h"
#include "server/sessions/player_session.h"
#include "server/sessions/send_schedule.h"
#include "server/sessions/workers.h"
#include "server/sessions/zone.h"

/* The host's time, for the parts that need it. The simulation is not among them. */
typedef struct Clocks {
    Micros now;           /* As of the start of the present update. */
    Micros (*read)(void); /* The clock that `now` is from. Without it, a tick takes no time. */
} Clocks;

static inline Micros clocks_read(const Clocks *clocks) {
    return clocks->read ? clocks->read() : clocks->now;
}

/* Zero means the default. */
typedef struct SessionsOptions {
    Address listen;
    const DatagramIo *io;
    CertificateOptions certificate;
    bool plaintext_from_anywhere;
    AddressLimitOptions limits;
    uint32_t connections_max;
    uint32_t view_entities_max;
    uint32_t sends_per_second;
    uint32_t threads; /* That give turns, the game's among them. */
    uint32_t client_kbit_per_s_max;
    Micros grace;
    bool requires_token; /* Then there is no open view. */
    Zone *zone;          /* NULL on a single server. */
} SessionsOptions;

enum {
    CODES_MAX = 32,
    PLAYERS_MAX = 64000,
    CONNECTIONS_BESIDE_PLAYERS = 95 /* For onlookers, and for those who log in or resume. */
};

typedef struct CodeCounts {
    const char *codes[CODES_MAX]; /* As they first came up. */
    uint64_t counts[CODES_MAX];
} CodeCounts;

/* What has happened since the start, for the operator. */
typedef struct Tally {
    uint64_t overloaded_ticks, turns_put_off;
    Micros sending_time;
    uint64_t errors; /* Messages that were answered with an error, and never reached the game. */
    CodeCounts refusals, closes;
} Tally;

/* One connection's turn, as it passes from the game's thread to its lane's and back. */
typedef struct SendTurn {
    Connection *connection;
    size_t index; /* The connection's, so that finishing the turn need not read it. */
    const View *view;
    Micros at;
    TurnWork work;
    size_t spare_bytes;
    Stamp next_due;
    bool has_sequel; /* Something reliable is to follow the state. */
} SendTurn;

/* The connections that one thread serves. They are those of a lane of the transport. */
typedef struct SendLane {
    ARRAY(SendTurn) turns; /* Of this tick. */
    size_t given;
    Workspace workspace;
} SendLane;

typedef struct Sessions {
    SessionsOptions options;
    Simulation *sim;
    Accounts *accounts;
    const Clocks *clocks;

    Certificate *certificate;
    Transport *transport;
    AddressLimits limits;
    Buffer schema_message;

    ARRAY(Connection *) connections; /* In the order of the schedule. */
    ARRAY(Connection *) released;    /* Their login is answered, and they hold messages. */
    uint64_t connections_made;
    Decoder decoder;

    Replication replication;
    SendSchedule schedule;
    Stamp send_interval_ticks;
    SendLane *lanes; /* One for each thread. */
    Workers *workers;
    size_t turns_wanted; /* In this tick. */
    Micros sending_deadline;

    Tally tally;
    Buffer scratch;
} Sessions;

/* Set the members up to `clocks`, and zero the rest, before this. Close it even after a failure. */
bool sessions_open(Sessions *sessions, Failure *failure);
void sessions_close(Sessions *sessions);

/* Reads the certificate again. After a failure the old one stays. */
bool sessions_reload_certificate(Sessions *sessions, Failure *failure);

/* Adds to the inbox what time alone brings about: the end of a grace time, or of held input. */
void sessions_check_deadlines(Sessions *sessions);

/* `code` is a constant, and never a peer's own text. */
void tally_code(CodeCounts *counts, const char *code);

/* As a metric with the label "code". */
void tally_write(Buffer *out, const char *name, const char *help, const CodeCounts *counts);

/* receiving.c. The first stage of a tick: from what clients send to entries in the inbox. */
/* Handles one message or event, and returns false if there was none. What it adds to the inbox
 * borrows from the decoder, so the inbox must be applied before the next call. */
bool receive_next(Sessions *sessions);
void receive_event(Sessions *sessions, const TransportEvent *event);

/* commands.c. Commands are checked against the schema here, and then put in the inbox. */
/* A command with a `problem` still counts, so that both sides number the later ones alike. */
void commands_on_command(Connection *connection, Items items, const char *problem);

/* input.c. The same for held input. */
void session_input_on_message(Connection *connection, Items items);
void session_input_after_command(const PlayerSession *session);
void session_input_release(PlayerSession *session);
void session_input_restart(PlayerSession *session); /* The client numbers its changes afresh. */
void session_input_check(PlayerSession *session);   /* Releases it after a silence. */

/* login.c. From a login message to a player, and resuming one. accounts/ decides who may play. */
void login_on_message(Connection *connection, FreshetValue login);
void login_on_accepted(Player *player);
void login_send_refusal(Connection *connection, const char *code, const char *text);

/* NULL unless the token is that of a player who is playing or away. */
Player *login_player_to_resume(const Simulation *sim, FreshetValue token);

/* Takes a name as anybody typed it, or NULL. Gives only a player whom the game has accepted. */
Player *login_joined_player_named(const Simulation *sim, const char *name);
bool login_may_take_over(const Player *player);
AccountsListener login_listener(Sessions *sessions);

/* sending.c. The last stages of a tick. Reliable messages always go. State goes to those whose turn
 * it is, for as long as the tick has time, so that the simulation keeps its speed. */
/* Lists the turns that are due, and asks can_see for each. This is the game's last part in a tick.
 */
void prepare_turns(Sessions *sessions, Micros tick_due_at);

/* Replicates and sends. It neither calls the game nor changes a world. */
void send_due(Sessions *sessions);

void send_schema(Connection *connection);
void send_expiring(Connection *connection, SharedEvent *event);
void send_whole_outbox(Connection *connection);
bool has_unsent_messages(const Connection *connection);
