/* Who may play, and under which name and account. It knows no connection, and never calls the game.
 *
 *     admission.c      the state machine that decides a login
 *     pending_login.c  reading a login
 *     identity.c       what a login has shown, which its player keeps
 *     claims.c         which accounts have a right to a name
 *     bans.c           who may not play
 *     tokens.c         verifying a JWT
 */
#pragma once

#include "server/accounts/bans.h"
#include "server/accounts/pending_login.h"

#define TEXT_FULL "The server is full"

/* What accounts ask of the sessions above them. */
typedef struct AccountsListener {
    /* The login's state is the decision. The login is freed when this returns. */
    void (*on_decided)(PendingLogin *login);

    /* Whether the player is away, or its link has gone silent. */
    bool (*may_take_over)(const struct Player *player);

    /* Removes whom a new ban covers, and returns how many players that was. */
    size_t (*on_ban)(void *context, const Ban *ban);
    void *context;
} AccountsListener;

/* A cluster's say in a login. A call that returns true has borrowed it; see admission_continue. */
typedef struct LoginRouter {
    bool (*on_begin)(void *context, PendingLogin *login, FreshetValue message);
    bool (*on_failed_read)(void *context, PendingLogin *login, InstanceId lease_holder);
    bool (*place)(void *context, PendingLogin *login, const char *saved_zone);
    void *context; /* NULL on a single server. */
} LoginRouter;

struct Accounts {
    /* The owner sets these. */
    Store *store;
    bool is_durable;
    const FreshetField *join_args;
    uint32_t players_max;
    Micros claim_lifetime;      /* How long an unused name stays claimed. Zero is for ever. */
    const Micros *now;          /* The owner's. */
    Micros (*wall_clock)(void); /* Since 1970. Without it, `now` serves. */
    TokenRules token_rules;
    AccountsListener listener;
    LoginRouter router;

    Index by_name;    /* The identities of pending logins and of players, by NameKey. */
    Index by_account; /* Those of players. */
    size_t player_count;
    uint64_t names_generated;
    Bans bans;
    Decoder decoder;
    Buffer scratch; /* For a record on its way to the store. */
};

/* After the store has closed, and the last player has gone. */
void accounts_free(Accounts *accounts);

/* Each gives NULL if there is no such player. A name has been through name_parse. */
struct Player *accounts_player_named(const Accounts *accounts, const char *name);
struct Player *accounts_player_with(const Accounts *accounts, const char *account);

/* The player whose name has the identity's key. The exact spelling comes first, since names that
 * were claimed apart can come to look alike. */
Identity *accounts_find_namesake(const Accounts *accounts, const Identity *identity);

/* The player for whom this instance leases an account or a name's key, or NULL. */
Identity *accounts_find_lease_holder(const Accounts *accounts, const char *key);

/* Ends the lease on an account or a name's key, unless a player or a login still needs it. */
void accounts_release(Accounts *accounts, Keyspace space, const char *key);

/* An admitted player has gone. Its identity is the caller's to destroy. */
void accounts_remove_player(Accounts *accounts, Identity *identity);

/* admission.c. Decides logins. Each ends with one call of the listener's on_decided, perhaps inside
 * these. */
/* Takes over a login that has just been read from `message`. */
void admission_begin(PendingLogin *login, FreshetValue message);

/* A cluster that has borrowed a login gives it back with one of these. */
void admission_continue(PendingLogin *login);
void admission_find_name_taken(PendingLogin *login);
void admission_refuse_as_playing(PendingLogin *login);
void admission_refuse(PendingLogin *login, const char *code, const char *text);
void admission_disconnect(PendingLogin *login, const char *code, const char *text);

static inline Micros accounts_wall_time(const Accounts *accounts) {
    return accounts->wall_clock ? accounts->wall_clock() : *accounts->now;
}
