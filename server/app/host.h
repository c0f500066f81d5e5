/* The server: connections, players and worlds around a 60 Hz tick. Only main.c reads a clock.
 *
 *     connection.c  a peer's messages in, and its share of each tick out
 *     login.c       from a login to a player, and resuming
 *     commands.c    commands and held input, on their way to the game
 *     player.c      a player's life and belongings
 *     backlog.c     resets, and the last events before a goodbye
 *     realm.c       a world together with its players
 */
#pragma once

#include "protocol/security/certificate.h"
#include "protocol/transport/transport.h"
#include "server/accounts/admission.h"
#include "server/app/saves.h"
#include "server/game/callback.h"
#include "server/game/character.h"
#include "server/game/outbox.h"
#include "server/game/posts.h"
#include "server/game/tally.h"
#include "server/game/timers.h"
#include "server/replication/replicator.h"
#include "server/sessions/address_limits.h"
#include "server/sessions/serving.h"
#include "server/sessions/zone.h"
#include "support/client_ip.h"
#include "support/random.h"
#include "support/rate_limit.h"

#include <freshet/game.h>

typedef struct FreshetServer Host;

/* Zero means the default, or the game's own. */
typedef struct HostOptions {
    Address listen;
    const DatagramIo *io;
    uint32_t players_max, connections_max;
    uint32_t world_size, view_radius;
    uint32_t view_entities_max;
    uint32_t sends_per_second;
    const char *spawn;
    Micros grace;
    uint64_t seed;
    Stamp first_tick;
    const char *data_path; /* A folder, which saves_open creates and locks. */
    Zone *zone;            /* In a cluster, which takes the place of that folder. */
    TokenOptions tokens;
    Micros claim_lifetime; /* How long an unused name stays claimed. Zero is for ever. */
    uint32_t client_kbit_per_s_max;
    uint32_t backlog_mib_max;
    CertificateOptions certificate;
    bool plaintext_from_anywhere;
    AddressLimitOptions limits;
    Micros (*wall_clock)(void); /* Since 1970. Without it, `now` serves. */
    Micros (*clock)(void);      /* The one that `now` is from. Without it, a tick takes no time. */
} HostOptions;

typedef struct SpawnRule {
    bool random;
    FreshetPoint point;
} SpawnRule;

typedef struct Realm {
    World world; /* First, so that an entity's world is also its realm. */
    uint64_t id;
    bool ending, made_while_stopping;
    ARRAY(struct Player *) players;
    Random random;
    TimerLink *timers;
    void *data;
} Realm;

typedef enum PlayerState {
    PLAYER_AWAITING_GAME,
    PLAYER_PLAYING,
    PLAYER_LEAVING
} PlayerState;

enum {
    RESUME_TOKEN_BYTES_MAX = 64
};

#define TEXT_STOPPING "The server is stopping"
#define TEXT_TOO_SLOW "The connection is too slow for the game's messages"

/* Outlives its connection by the grace time. */
typedef struct Player {
    uint64_t id;
    PlayerState state;
    char *name, *account;
    Identity *identity;
    Character character;
    char resume_token[RESUME_TOKEN_BYTES_MAX];
    bool transient;
    ClientIp ip; /* Of its newest connection. */
    struct Connection *connection;
    Micros deadline;             /* For the game's answer, or for a resume. */
    struct Departure *departure; /* A transfer that waits for its target. */

    Realm *realm;
    View view;
    FreshetValue join_args, input;
    uint32_t commands;
    Outbox outbox;
    struct {
        Micros caught_up_at, next_refill_at;
        unsigned overflowing_refills; /* In a row. */
    } backlog;
    TimerLink *timers;
    void *data;
} Player;

typedef struct InputState {
    uint32_t number;
    uint32_t commands_before;
    Stamp applied_at;
    Micros expires_at; /* NEVER unless something is held. */
    bool expired;
} InputState;

typedef struct Connection {
    Host *host;
    Peer *peer;   /* NULL once closed. It is freed at the end of the tick. */
    ClientIp ip;  /* The player's own, even through a gateway. */
    bool counted; /* Against that address. */
    bool has_spoken;
    bool world_is_leaving;  /* Its message waits in the stream. */
    Micros probation_until; /* Above 0 while it is one too many there; see address_limits.c. */
    size_t index;           /* Among the host's. */
    Micros login_deadline;
    Player *player;
    PendingLogin *pending_login;
    Queue early_commands; /* They came behind that login, and wait for its answer. */

    View open_view; /* Without a player. */
    bool syncing;   /* It has asked to watch or to log in. */
    bool schema_has_left;
    Stamp next_send;
    bool world_is_new;     /* Its first state does not wait for `next_send`. */
    bool has_urgent_event; /* Nor does an event that would expire first. */
    Replicator replicator;
    InputState input;
    Sight sight;
    bool has_sight;
    RateLimit command_limit, message_limit, packet_limit;
} Connection;

struct FreshetServer {
    const FreshetGame *game;
    HostOptions options;
    SpawnRule spawn;
    Schema *schema;
    Buffer schema_message;
    Certificate *certificate;
    Transport *transport;
    AddressLimits limits;
    void *data;

    Micros now;
    Micros schedule_origin; /* Tick `schedule_tick` is due then, and the others follow from it. */
    Stamp schedule_tick;
    unsigned slow_ticks; /* In a row, each longer than a tick's time. */
    bool stopping;
    bool uses_store; /* The game has put or got a key. */
    bool filtering;  /* Inside can_see, where the game must change nothing. */

    Universe universe;
    Replication replication;
    Random random;
    Handles realm_ids, player_ids;
    Realm *home;
    ARRAY(Realm *) realms;
    ARRAY(Player *) players;
    ARRAY(Player *) leaving; /* Inside on_leave. */
    ARRAY(Connection *) connections;
    Serving serving;
    uint64_t connections_made;
    CallbackScope callback;
    Timers timers;
    Posts posts;
    size_t own_letter_bytes; /* Of messages that it has published and not yet heard. */
    bool drops_own_letters;
    Outboxes outboxes;
    Saves saves;
    Accounts accounts;

    /* For measuring: sees each tick as it was sent. */
    void (*after_sending)(Host *host, void *data);
    void *after_sending_data;

    Tally tally;
    Failure last_misuse;
    RateLimit misuse_limit;
    Decoder decoder;
    Arena call_arena; /* For one call of the game's into the API. */
    Buffer scratch;
    Ids realm_snapshot, arrivals;
    Neighbors neighbors;
};

/* host.c */
bool spawn_rule_parse(const char *text, SpawnRule *rule, Failure *failure);
Host *host_create(const FreshetGame *game, const HostOptions *options, Micros now,
                  Failure *failure);

/* Reads the certificate again. After a failure the old one stays. */
bool host_reload_certificate(Host *host, Failure *failure);

/* Reads the network and runs the ticks that are due. */
void host_update(Host *host, Micros now);
Micros host_next_tick_at(const Host *host);

/* Tells every client and ends the game. Updating on, until the transport has no peers, delivers it.
 */
void host_stop(Host *host);

/* False if some changes could not be saved. */
bool host_destroy(Host *host);

/* connection.c */
void connection_on_event(Host *host, const TransportEvent *event);
void connection_send(Connection *connection, Bytes message);
void connection_send_error(Connection *connection, const char *text);
void connection_send_expiring(Connection *connection, SharedEvent *event);
void connection_show_world(Connection *connection, Point bounds);
void connection_send_outbox(Connection *connection); /* All of it, ahead of a goodbye. */
bool connection_has_unsent(const Connection *connection);
void connection_send_commands(Connection *connection);
bool connection_has_turn(const Connection *connection);
void connection_take_turn(Connection *connection, Micros now);

/* Its player has the grace time to resume, unless it never would. This never calls the game. */
void connection_close(Connection *connection, const char *code, const char *text);
void connection_destroy(Connection *connection);

/* login.c */
void login_on_message(Connection *connection, FreshetValue login);
Player *login_player_to_resume(const Host *host, FreshetValue token);
bool login_may_take_over(const Player *player);
AccountsListener login_listener(Host *host);
void login_accept(Host *host, Player *player);
void login_refuse(Host *host, Player *player, const char *text);

/* commands.c */
void commands_on_command(Connection *connection, Message *message, const char *problem);
void commands_on_input(Connection *connection, Items items);
void commands_run_early(Connection *connection); /* Once the login is decided. */
void commands_release_input(Host *host, Player *player);

/* player.c */
Player *player_create(Host *host, const char *name, const char *account, FreshetValue join_args);
void player_enter_realm(Host *host, Player *player, Realm *realm, Point at);
void player_reject(Host *host, Player *player, uint32_t command, const char *text);
void player_check(Host *host, Player *player);

/* Tells the client, if it is connected, and the game, if it had accepted the player. */
void player_remove(Host *host, Player *player, const char *code, const char *text);
void entity_assign(Host *host, Entity *entity, size_t field, FreshetValue conformed);
void entity_set_owner(Host *host, Entity *entity, Player *player);
void entity_remove(Host *host, Entity *entity);

/* backlog.c. The first two may call the game, which may end the player. */
void backlog_check(Host *host, Player *player);
void backlog_refill(Host *host, Player *player); /* Runs on_reset. */
bool backlog_is_worth_waiting_for(const Host *host, const Player *player);
void player_send_events(Player *player); /* Those that wait, ahead of a goodbye. */

/* realm.c */
Realm *realm_create(Host *host, const FreshetWorldOptions *options);
void realm_destroy(Host *host, Realm *realm);
Point realm_spawn_point(const Host *host, Realm *realm);

/* What an open view shows. It draws no random number, so watching cannot change a seeded game. */
Point realm_open_view_center(const Host *host, const Realm *realm);

static inline Micros host_read_clock(const Host *host) {
    return host->options.clock ? host->options.clock() : host->now;
}

static inline Micros host_wall_time(const Host *host) {
    return host->options.wall_clock ? host->options.wall_clock() : host->now;
}

static inline FreshetPlayer player_handle(Host *host, const Player *player) {
    return (FreshetPlayer){host, player ? player->id : 0};
}

static inline FreshetWorld realm_handle(Host *host, const Realm *realm) {
    return (FreshetWorld){host, realm ? realm->id : 0};
}

static inline FreshetEntity entity_handle(Host *host, const Entity *entity) {
    return (FreshetEntity){host, entity ? entity->id : 0};
}
