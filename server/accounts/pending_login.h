/* A login that has not been decided yet. admission.c draws its states. */
#pragma once

#include "server/accounts/identity.h"
#include "server/game/character.h"
#include "support/ip.h"

typedef enum LoginState {
    /* These take no time. */
    LOGIN_CHECK_NAME,
    LOGIN_CHECK_CLAIMS,
    LOGIN_CHECK_ACCOUNT,

    /* These wait. */
    LOGIN_READING_CLAIMS,
    LOGIN_READING_CANDIDATE,
    LOGIN_READING_ACCOUNT,
    LOGIN_WITH_CLUSTER,

    /* These are decisions. */
    LOGIN_ADMITTED,     /* The listener makes a player, and the identity becomes that one's. */
    LOGIN_TAKES_OVER,   /* `own_player` continues on this session. */
    LOGIN_REFUSED,      /* The client may try again on the same connection. */
    LOGIN_DISCONNECTED, /* The connection is to be closed. */
    LOGIN_ABANDONED     /* The session has gone, so the listener is not called. */
} LoginState;

typedef enum NameSource {
    NAME_CHOSEN,
    NAME_GENERATED,
    NAME_FROM_TOKEN /* An issuer's users may type in any name, so it gives way if it is taken. */
} NameSource;

typedef struct PendingLogin {
    Accounts *accounts;
    void *session; /* The listener's, which sets it to NULL when the connection closes. */
    Micros began_at;
    Ip ip;
    LoginState state;

    /* What the client has sent, or a transfer in its place. */
    NameSource name_source;
    Identity *identity;
    FreshetValue args;
    TransferState transfer;
    Name wanted_name; /* The login's own, or empty. */
    char secret[SECRET_BYTES_MAX + 1];
    bool transient;

    /* How far the search for its name and its account has come. */
    Account read_key;    /* Of its latest read: an account, or a name's key. */
    Name candidate_name; /* As the owner of the candidate account spells it. */
    bool has_record;     /* Only inside the store's callback for an account. */
    Bytes record;
    size_t candidates_tried; /* `guest:NAME` counts as the first, and the claims' follow it. */
    uint64_t name_stride;    /* From one generated name to the next. */

    /* The decision. A login that cannot be read has a code and a reason from the start, and a
     * ticket or another zone may still make up for that. */
    struct Player *own_player;
    const char *code;
    Failure reason;
} PendingLogin;

PendingLogin *pending_login_read(Accounts *accounts, void *session, Ip ip, FreshetValue message);
void pending_login_destroy(PendingLogin *login);

/* Whether its character comes from the store, and goes back there. */
bool pending_login_is_saved(const PendingLogin *login);
