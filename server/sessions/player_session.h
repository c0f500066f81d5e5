/* A player's link to its client. It outlives a connection by the grace time. */
#pragma once

#include "server/game/clients.h"
#include "server/sessions/connection.h"

enum {
    RESUME_TOKEN_BYTES_MAX = 64
};

/* Its numbers run on through a resume, so that a change which is sent again counts once. */
typedef struct InputState {
    uint32_t received; /* The number of the newest change. */
    uint32_t commands_before;
    bool is_held; /* It is not zero, and has not been released. */
    Micros heard_at;
} InputState;

typedef struct PlayerSession {
    Connection *connection; /* NULL while the player is away. */
    Player *player;
    struct Sessions *sessions;
    Micros deadline; /* For the game's answer to the login, or for a resume. */
    Micros caught_up_at, next_refill_at;
    InputState input;
    bool has_left;  /* Its client has said so, and may yet return after a reload. */
    bool transient; /* Its client will never resume. */
    Ip ip;          /* Of its newest connection. */
    char resume_token[RESUME_TOKEN_BYTES_MAX];
    struct Departure *departure; /* For cluster/: a transfer that waits for its target. */
} PlayerSession;

extern const ClientListener SESSION_LISTENER;
extern const ClientQueries SESSION_QUERIES;

void player_session_on_disconnected(PlayerSession *session);

/* These add to the inbox. `code` and `text` must last until it has been applied. */
void player_session_end(const PlayerSession *session, const char *code, const char *text);
void player_session_report_connection(const PlayerSession *session);
void player_session_ask_for_refill(PlayerSession *session);
void player_session_check(PlayerSession *session);

/* Whether the client is behind with its events, and may still catch up soon. */
bool player_session_is_catching_up(const PlayerSession *session);

/* Sends the events that wait, ahead of a goodbye. */
void player_session_send_last_events(const PlayerSession *session);
