/* Write a game on Freshet. This is the only header that a game includes.
 *
 *     static void join(FreshetPlayer player) {
 *         freshet_spawn_avatar(player, "blob", (FreshetPoint){100, 100});
 *     }
 *     static const FreshetGame game = {
 *         .id = "blobs", .kinds = FRESHET_KINDS({.name = "blob"}), .on_join = join};
 *
 *     int main(int argc, char **argv) { return freshet_main(argc, argv, &game); }
 *
 * Callbacks run on one thread, and only freshet_post may be called from another. A call on a handle
 * that has gone stale does nothing and returns zero. Misuse does the same, and logs a line that
 * names the call and the field. Whatever a callback is handed, as an argument or by a call, lasts
 * at least until it returns.
 */
#ifndef FRESHET_GAME_H
#define FRESHET_GAME_H

#include <freshet/schema.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct FreshetServer FreshetServer;

/* Handles. Keep them as long as you like: an id is never used again, and 0 means none. */
typedef struct FreshetWorld {
    FreshetServer *server;
    uint64_t id;
} FreshetWorld;

typedef struct FreshetPlayer {
    FreshetServer *server;
    uint64_t id;
} FreshetPlayer;

typedef struct FreshetEntity {
    FreshetServer *server;
    uint64_t id; /* Clients know it by the same id. */
} FreshetEntity;

typedef struct FreshetTimer {
    FreshetServer *server;
    uint64_t id;
} FreshetTimer;

typedef struct FreshetCall {
    FreshetServer *server;
    uint64_t id;
} FreshetCall;

/* ---- The game ---- */

typedef struct FreshetCommand {
    const char *name;
    FreshetField args; /* Needs no name. `run` gets only arguments that fit. */
    void (*run)(FreshetPlayer player, FreshetValue args);
    FreshetField answer; /* The type of what freshet_answer gives. Needs no name. */
} FreshetCommand;

/* A command-line flag of the game's own. Set one target; what it holds is the default. */
typedef struct FreshetFlag {
    const char *name; /* Without dashes. */
    const char *help;
    bool *on;
    const char **text;
    int64_t *integer;
    double *number;
    double min, max; /* Both 0 for no limits. */
} FreshetFlag;

/* C only. Like FRESHET_FIELDS, they add the entry that ends the array. */
#define FRESHET_COMMANDS(...) ((const FreshetCommand[]){__VA_ARGS__, {.name = NULL}})
#define FRESHET_FLAGS(...) ((const FreshetFlag[]){__VA_ARGS__, {.name = NULL}})

struct FreshetMatch;
struct FreshetMessage;

/* Only `id` and `kinds` are required. */
typedef struct FreshetGame {
    const char *id;
    uint32_t version;
    const FreshetKind *kinds;
    const FreshetCommand *commands;
    const FreshetField *events;
    FreshetField input; /* Members of what a player holds down. */
    FreshetField join;  /* Members of a login's arguments. */
    const FreshetFlag *flags;

    /* Saved with each account, and in need of no avatar. The player's client gets each as an event
     * of its name: on joining, after a reset, and after each callback that changes it. */
    const FreshetField *player_fields;

    /* Like commands, but made by freshet_request or through the admin port, and never by a client.
     * `run` gets the player of the account that the request names, or one with the id 0. */
    const FreshetCommand *requests;

    uint32_t tick_rate;  /* Ticks a second, 10 to 240 (60). */
    uint32_t axes;       /* 3 gives points a height (2). */
    uint32_t resolution; /* Steps in a unit: a power of two up to 1,024 (8). 64 suits metres. */
    bool rotation;       /* Allows freshet_rotate. */

    /* For a game that moves its avatars in on_tick, by a step that its clients run too. Each tick
     * gets the input that the client predicted it with, and the client gets the exact result. */
    bool input_per_tick;

    FreshetPoint gravity; /* Units a second squared. It makes a fall cheap, and moves nothing. */

    FreshetPoint world_origin; /* A world's lowest corner, in whole units. It may be negative. */
    uint32_t world_depth;      /* Its size along z (the world size). */

    /* The operator's flags override these three. */
    uint32_t world_size;  /* (8192) */
    uint32_t view_radius; /* (2400) */
    const char *spawn;    /* "X,Y", "X,Y,Z" or "random" ("100,100"). */

    double place_tolerance; /* How far freshet_place lets clients be off, in units (4 steps). */
    bool open_view;         /* Anyone may watch the home world's spawn point without a login. */

    /* Zeroed storage that Freshet keeps for the server, for each world and for each player. */
    size_t server_data_bytes, world_data_bytes, player_data_bytes;

    void (*on_start)(FreshetServer *server);
    void (*on_stop)(FreshetServer *server);   /* Every player has left. End your threads here. */
    void (*on_tick)(FreshetWorld world);      /* In each tick, for each world. */
    void (*on_world_end)(FreshetWorld world); /* Not for one made while the server stops. */

    /* Answer with freshet_accept or freshet_refuse, now or within 30 s. NULL accepts everyone. */
    void (*on_login)(FreshetPlayer player);
    void (*on_join)(FreshetPlayer player);  /* Accepted, and in the home world. */
    void (*on_leave)(FreshetPlayer player); /* What the player still owns is removed after it. */

    /* The connection was lost, and the grace time has begun; or the player is back. */
    void (*on_connection)(FreshetPlayer player, bool connected);

    /* The server is to stop. Held worlds play on for this long at most, and no match begins. */
    void (*on_drain)(FreshetServer *server, double seconds);

    /* A match begins in a new world, and its first players are there. Then on_seat runs for each of
     * them, as it does for everybody who comes later. */
    void (*on_match)(FreshetWorld world, const struct FreshetMatch *match);
    void (*on_seat)(FreshetPlayer player);

    /* A request that freshet_queue had taken ends without a seat. Without this callback the player
     * gets a rejection, or is kicked if the request answered their login. */
    void (*on_queue_refused)(FreshetPlayer player, const char *reason);

    /* The player carries on in a client that may lack any of the events and blobs sent so far:
     * after a page reload, or because too many were waiting for it. Send again what it needs. */
    void (*on_reset)(FreshetPlayer player);

    /* The held input changed. It becomes zero when the player falls silent. With input_per_tick,
     * this runs as the tick that has the change begins. */
    void (*on_input)(FreshetPlayer player, FreshetValue input);
    void (*on_arrive)(FreshetEntity entity); /* At a destination, or at the last waypoint. */

    /* Hides entities. It is asked often and must change nothing. It is not asked about what the
     * player owns or follows. Someone who watches without a login has the id 0. */
    bool (*can_see)(FreshetPlayer player, FreshetEntity entity);

    /* From freshet_publish, in this zone or another. */
    void (*on_message)(FreshetServer *server, const struct FreshetMessage *message);

    /* Served in place of this game with --nats, for a game that needs more kinds or commands there.
     * The flags are still this game's. */
    const struct FreshetGame *in_cluster;
} FreshetGame;

/* Reads the flags and serves the game until SIGINT or SIGTERM. Returns the exit status. */
FRESHET_API int freshet_main(int argc, char **argv, const FreshetGame *game);

/* ---- The server ---- */

FRESHET_API void *freshet_server_data(FreshetServer *server);
FRESHET_API uint64_t freshet_tick(const FreshetServer *server);

/* From any thread, until on_stop returns: runs `run` in the next tick. False if 65,536 wait, and
 * once the last player has left a stopping server. So a post that is taken runs before on_stop. */
FRESHET_API bool freshet_post(FreshetServer *server, void (*run)(FreshetServer *server, void *data),
                              void *data);

/* ---- Worlds ---- */

typedef struct FreshetWorldOptions {
    uint32_t width, height;     /* Along x and y, in units (the server's world size). */
    uint64_t seed;              /* (drawn from the server's seed) */
    uint32_t depth;             /* Along z (the game's world_depth). */
    const FreshetPoint *origin; /* (the game's world_origin) */
} FreshetWorldOptions;

/* The world that exists from the start, where each player begins. */
FRESHET_API FreshetWorld freshet_home(FreshetServer *server);

/* `options` may be NULL. A side is 524,288 units and 4,194,304 steps at most. */
FRESHET_API FreshetWorld freshet_world_create(FreshetServer *server,
                                              const FreshetWorldOptions *options);

/* Calls on_world_end, removes the entities, and sends any players still there home. */
FRESHET_API void freshet_world_destroy(FreshetWorld world);

/* A server that is told to stop waits for the worlds that are held, and keeps their players. A
 * match is held from its start. Once on_drain has run, no other world can be: this gives false. */
FRESHET_API bool freshet_world_hold(FreshetWorld world, bool held);

FRESHET_API bool freshet_world_exists(FreshetWorld world);
FRESHET_API void *freshet_world_data(FreshetWorld world);
FRESHET_API FreshetPoint freshet_world_size(FreshetWorld world);
FRESHET_API FreshetPoint freshet_world_origin(FreshetWorld world);
FRESHET_API FreshetPoint freshet_spawn_point(FreshetWorld world); /* As --spawn says. */
FRESHET_API double freshet_random(FreshetWorld world);            /* In [0, 1), by its seed. */

/* Indexes shift when something is removed, so a loop that removes counts down. */
FRESHET_API size_t freshet_world_count(const FreshetServer *server);
FRESHET_API FreshetWorld freshet_world_at(FreshetServer *server, size_t index);
FRESHET_API size_t freshet_player_count(FreshetWorld world);
FRESHET_API FreshetPlayer freshet_player_at(FreshetWorld world, size_t index);
FRESHET_API size_t freshet_entity_count(FreshetWorld world);
FRESHET_API FreshetEntity freshet_entity_at(FreshetWorld world, size_t index);

/* Stores the nearest `capacity` entities within `radius`, nearest first, and returns how many it
 * stored. A NULL kind matches all. Height counts, so in three dimensions this is a sphere. */
FRESHET_API size_t freshet_nearby(FreshetWorld world, FreshetPoint center, double radius,
                                  const char *kind, FreshetEntity *found, size_t capacity);

/* ---- Timers ---- */

typedef struct FreshetTimerOptions {
    double after_seconds; /* (every_seconds) */
    double every_seconds; /* 0 runs it once. */
    void (*run)(FreshetWorld world, const struct FreshetTimerOptions *timer);
    FreshetEntity entity; /* For `run` to use. The timer ends with either, and with its world. */
    FreshetPlayer player;
    void *data;
} FreshetTimerOptions;

FRESHET_API FreshetTimer freshet_timer_start(FreshetWorld world,
                                             const FreshetTimerOptions *options);
FRESHET_API void freshet_timer_cancel(FreshetTimer timer);

/* ---- Players ---- */

FRESHET_API void freshet_accept(FreshetPlayer player);
FRESHET_API void freshet_refuse(FreshetPlayer player, const char *reason);
FRESHET_API void freshet_kick(FreshetPlayer player, const char *reason);

FRESHET_API bool freshet_player_exists(FreshetPlayer player);
FRESHET_API bool freshet_player_connected(FreshetPlayer player); /* False in the grace time. */
FRESHET_API void *freshet_player_data(FreshetPlayer player);
FRESHET_API const char *freshet_player_name(FreshetPlayer player); /* To show. */
FRESHET_API FreshetValue freshet_join_args(FreshetPlayer player);
FRESHET_API FreshetWorld freshet_player_world(FreshetPlayer player);

/* What is held down now. In on_tick, even the shortest press or release lasts for a tick. */
FRESHET_API FreshetValue freshet_input(FreshetPlayer player);

#define FRESHET_LEAVE_LEFT "left"     /* By their own choice. */
#define FRESHET_LEAVE_LOST "lost"     /* The grace time has run out. */
#define FRESHET_LEAVE_KICKED "kicked" /* By the game or the operator, or for breaking a limit. */
#define FRESHET_LEAVE_MOVED "moved"   /* By a transfer, or to a match in another instance. */
#define FRESHET_LEAVE_STOPPING "stopping" /* The server stops, which is not the player's doing. */

/* One of the above, inside on_leave. Empty elsewhere. */
FRESHET_API const char *freshet_leave_reason(FreshetPlayer player);

/* Who this is, to key your own records by. One account has one player at a time. */
FRESHET_API const char *freshet_player_account(FreshetPlayer player);
FRESHET_API FreshetPlayer freshet_player_named(FreshetServer *server, const char *name);

/* The player's entities come along, and are put at rest at `at`. */
FRESHET_API void freshet_move_player(FreshetPlayer player, FreshetWorld world, FreshetPoint at);

/* The view is a radius on the ground, around an entity or a point, and reaches to any height. It
 * stays where its entity was last. */
FRESHET_API void freshet_follow(FreshetPlayer player, FreshetEntity entity);
FRESHET_API void freshet_look_at(FreshetPlayer player, FreshetPoint point);
FRESHET_API void freshet_set_view_radius(FreshetPlayer player, double radius);

/* Keeps an entity of the same world in view at any distance, as owned ones always are. */
FRESHET_API void freshet_watch(FreshetPlayer player, FreshetEntity entity, bool watching);

/* The entity that the player both owns and follows. Clients predict this one. */
FRESHET_API FreshetEntity freshet_avatar(FreshetPlayer player);
FRESHET_API size_t freshet_owned_count(FreshetPlayer player);
FRESHET_API FreshetEntity freshet_owned_at(FreshetPlayer player, size_t index);

/* ---- Entities ---- */

FRESHET_API FreshetEntity freshet_spawn(FreshetWorld world, const char *kind, FreshetPoint at);

/* Spawns an entity that the player owns and follows, with the player's name as its label. Like any
 * entity that becomes the avatar, it gets the player's saved fields and is saved from then on. */
FRESHET_API FreshetEntity freshet_spawn_avatar(FreshetPlayer player, const char *kind,
                                               FreshetPoint at);
FRESHET_API void freshet_remove(FreshetEntity entity);

/* For an id in a field or a command. A client can name any id, so check what it may touch. */
FRESHET_API FreshetEntity freshet_entity_by_id(FreshetServer *server, uint64_t id);
FRESHET_API bool freshet_entity_exists(FreshetEntity entity);
FRESHET_API bool freshet_is(FreshetEntity entity, const char *kind);
FRESHET_API void *freshet_entity_data(FreshetEntity entity);
FRESHET_API FreshetWorld freshet_entity_world(FreshetEntity entity);
FRESHET_API FreshetPlayer freshet_owner(FreshetEntity entity);
FRESHET_API void freshet_set_owner(FreshetEntity entity, FreshetPlayer player); /* Or none. */
FRESHET_API void freshet_set_weight(FreshetEntity entity, double weight);       /* See the kind. */

/* Only what really changes is sent: for a list, only the items. */
FRESHET_API bool freshet_set(FreshetEntity entity, const char *field, FreshetValue value);

/* An index equal to the length appends. freshet_none() removes: the last item takes its place. */
FRESHET_API bool freshet_set_item(FreshetEntity entity, const char *field, size_t index,
                                  FreshetValue item);

/* Keeps the order, so each later item moves up and is sent again. */
FRESHET_API bool freshet_remove_item(FreshetEntity entity, const char *field, size_t index);

/* Lasts until the field is set again, and in any case until the callback returns. */
FRESHET_API FreshetValue freshet_get(FreshetEntity entity, const char *field);

/* None past the end. It lasts until the callback returns. To change an item of a long list, start
 * from this: after freshet_get, the next change has to copy the list. */
FRESHET_API FreshetValue freshet_get_item(FreshetEntity entity, const char *field, size_t index);

/* ---- Motion. Points are clamped to the world, and a speed of 0 means the kind's. ---- */

FRESHET_API FreshetPoint freshet_position(FreshetEntity entity);
FRESHET_API FreshetPoint freshet_velocity(FreshetEntity entity);
FRESHET_API double freshet_facing(FreshetEntity entity); /* Radians. */
FRESHET_API FreshetRotation freshet_rotation(FreshetEntity entity);

/* These cost no bandwidth after their start, and face where they go. */
FRESHET_API void freshet_walk_to(FreshetEntity entity, FreshetPoint to, double speed);
FRESHET_API void freshet_walk_path(FreshetEntity entity, const FreshetPoint *waypoints,
                                   size_t count, double speed);
FRESHET_API void freshet_move(FreshetEntity entity, FreshetPoint velocity);

/* In each tick the velocity gains its share of `acceleration`, and then the entity moves by it. */
FRESHET_API void freshet_launch(FreshetEntity entity, FreshetPoint velocity,
                                FreshetPoint acceleration);

/* What the steer role promises: moves at the kind's speed. Zero ends a move but not a walk. */
FRESHET_API void freshet_steer(FreshetEntity entity, FreshetPoint direction);

FRESHET_API void freshet_stop(FreshetEntity entity);
FRESHET_API void freshet_teleport(FreshetEntity entity, FreshetPoint to); /* Not smoothed. */
FRESHET_API void freshet_face(FreshetEntity entity, double radians);

/* It lasts through any motion, until freshet_face. The game needs `rotation`. */
FRESHET_API void freshet_rotate(FreshetEntity entity, FreshetRotation rotation);

/* For your own physics: call it each tick. freshet_position gives back exactly this position, and
 * clients are told only when their estimate is off by more than the tolerance. With gravity
 * or height, the estimate follows an acceleration as freshet_launch does, so a jump is told once.
 * With input_per_tick, an owned entity's position and velocity are rounded to 65,536ths of a unit,
 * as its client rounds them after each step. */
FRESHET_API void freshet_place(FreshetEntity entity, FreshetPoint position, FreshetPoint velocity);

/* Lag compensation, inside a command: where the player's screen showed `entity` when the command
 * was given, 500 ms back at most. False if it was not on that screen. Its kind needs `rewind`. */
FRESHET_API bool freshet_seen_at(FreshetPlayer player, FreshetEntity entity,
                                 FreshetPoint *position);

/* ---- Messages. Each arrives once, in order, ahead of state. ----
 *
 * An event with `expires_ms` is the exception: it goes beside state, and arrives once at most. */

FRESHET_API void freshet_send(FreshetPlayer player, const char *event, FreshetValue value);
FRESHET_API void freshet_send_to_viewers(FreshetEntity entity, const char *event,
                                         FreshetValue value);
FRESHET_API void freshet_send_to_world(FreshetWorld world, const char *event, FreshetValue value);

/* Tells a player why their command was not carried out: the one that is running, or the one that
 * asked the store for this answer. Anywhere else, the rejection names no command. */
FRESHET_API void freshet_reject(FreshetPlayer player, const char *reason);

/* Answers that same command. The client gets it once, after the state that has changed so far. A
 * call fails if it is left without an answer, or if this callback's changes are undone. */
FRESHET_API void freshet_answer(FreshetPlayer player, FreshetValue value);

/* Keeps that command open for 30 s, to answer or reject it from any callback. The handle goes stale
 * once it has ended, as it does when the player leaves; then the second of these returns false. */
FRESHET_API FreshetCall freshet_defer(FreshetPlayer player);
FRESHET_API bool freshet_answer_call(FreshetCall call, FreshetValue value);
FRESHET_API void freshet_reject_call(FreshetCall call, const char *reason);

/* Up to 16 MiB, in the room that events and state leave, and in a quarter of the link at least.
 * The bytes are copied once, however many players get them. */
FRESHET_API void freshet_send_blob(FreshetPlayer player, const char *name, const void *bytes,
                                   size_t size_bytes);

/* ---- Accounts and saving ----
 *
 * Saved fields and keys are written together and only between ticks. After a crash, every player
 * and every key is as it was at the end of one and the same tick.
 *
 * A callback that is refused one change to a saved field or a key makes none: the others are undone
 * when it returns. on_tick and repeating timers are held to this only if they put or commit. */

/* What the player's token says, as a struct; none for a guest. The second gives one claim, or none.
 */
FRESHET_API FreshetValue freshet_claims(FreshetPlayer player);
FRESHET_API FreshetValue freshet_claim(FreshetPlayer player, const char *name);

/* False for a guest with no secret or a generated name, and with --no-save. */
FRESHET_API bool freshet_player_is_saved(FreshetPlayer player);

/* A field as it was stored when the player logged in, even one that the game no longer has. None if
 * it was never saved, as for a new player. A stored value that no longer fits its field is kept,
 * and the field cannot be set, until one callback reads it here and then sets it. */
FRESHET_API FreshetValue freshet_saved(FreshetPlayer player, const char *field);

/* A player field, or a saved field of a kind, with or without an avatar. It is zero until it is
 * set. The value lasts until the callback returns. */
FRESHET_API FreshetValue freshet_player_get(FreshetPlayer player, const char *field);

/* A player field takes 256,000 bytes at most. A stale handle counts as a refused change. */
FRESHET_API bool freshet_player_set(FreshetPlayer player, const char *field, FreshetValue value);

/* An index equal to the length appends. freshet_none() removes, and the rest keep their order. */
FRESHET_API bool freshet_player_set_item(FreshetPlayer player, const char *field, size_t index,
                                         FreshetValue item);

typedef struct FreshetAnswer {
    bool ok; /* The key could be read, the commit is durable, or the player is leaving. */
    const char *key;
    FreshetValue value; /* None if the key has none. */
    FreshetPlayer player;
    void *data;
    const char *code, *text; /* Empty, or why a commit, a request or a transfer failed. */
    const char *next;        /* Of freshet_store_list: `after` for the next page, or NULL. */
    size_t total;            /* Of freshet_score_list: how many scores the board has. */
} FreshetAnswer;

#define FRESHET_COMMIT_UNDONE "undone" /* One of the callback's changes was refused. */

/* If the call that takes it returns true, `run` is called exactly once, and never inside it. */
typedef struct FreshetCallback {
    void (*run)(FreshetServer *server, const FreshetAnswer *answer);
    FreshetPlayer player; /* These two are passed on. The player may have left by then. */
    void *data;
} FreshetCallback;

/* The game's own data: keys of up to 256 bytes, values of up to 1 MiB. freshet_none() removes.
 * False while 64 MiB wait to be written, or if another zone changed the key since this one read it.
 */
FRESHET_API bool freshet_store_put(FreshetServer *server, const char *key, FreshetValue value);

/* Gives the value as it is when `then` runs, so `then` can change it and lose no other change. */
FRESHET_API bool freshet_store_get(FreshetServer *server, const char *key,
                                   const FreshetCallback *then);

/* The same for up to 256 keys, as of one moment. The value is a list, in the order of the keys. */
FRESHET_API bool freshet_store_get_all(FreshetServer *server, const char *const *keys, size_t count,
                                       const FreshetCallback *then);

typedef struct FreshetKeyQuery {
    const char *prefix; /* (all keys) */
    const char *after;  /* The last page's `next`. */
    size_t count;       /* 1,000 at most (100). A page also ends once it has 4 MiB. */
} FreshetKeyQuery;

/* The value is a list of {key, value}, in the order of the keys' bytes. To change one, get it. */
FRESHET_API bool freshet_store_list(FreshetServer *server, const FreshetKeyQuery *query,
                                    const FreshetCallback *then);

/* Sets the score of `id`, such as an account, on a leaderboard. It is an integer or a number, and
 * freshet_none() removes it. `details` may be none, and take 1 KiB at most. It counts as a put. */
FRESHET_API bool freshet_score_put(FreshetServer *server, const char *board, const char *id,
                                   FreshetValue score, FreshetValue details);

typedef struct FreshetScoreQuery {
    const char *board;
    size_t count; /* 1,000 at most (100). */
    size_t skip;  /* So many from the top are left out. */
    const char
        *around; /* In place of the top: this id and its neighbours, or none if it has no score. */
} FreshetScoreQuery;

/* The value is a list of {rank, id, score, details}, from the highest. Equal scores share a rank.
 */
FRESHET_API bool freshet_score_list(FreshetServer *server, const FreshetScoreQuery *query,
                                    const FreshetCallback *then);

#define FRESHET_REQUEST_NO_ACCOUNT "no-account"
#define FRESHET_REQUEST_PENDING "pending" /* It has no outcome yet, and stays queued. */

typedef struct FreshetRequest {
    const char *name;    /* Of one of the game's requests. NULL only asks if the account exists. */
    const char *account; /* Optional. */
    FreshetValue args;
    FreshetCallback then; /* Optional. It gets the answer, once that is durable. */
} FreshetRequest;

/* Changes an account wherever it is: here, in another instance, or offline. The request is saved
 * with this callback's other changes, and then runs exactly once, even after a crash. For an
 * offline account, `run` gets a handle that serves only to read and set saved data, and to answer.
 */
FRESHET_API bool freshet_request(FreshetServer *server, const FreshetRequest *request);

/* Writes every saved field and key that has changed, all or nothing, at the end of this tick and
 * not up to a second later. `then` may be NULL. It runs when they are durable, however long the
 * disk is full. It is told "not ok" if this callback's changes were undone, if nothing is stored,
 * or if the server stops first. */
FRESHET_API bool freshet_commit(FreshetServer *server, const FreshetCallback *then);

/* ---- Matches ----
 *
 * A match is a world with seats. It ends when the game destroys that world, or when its last player
 * has left it, and an avatar that a player brought along then goes home with them. In a cluster,
 * all instances of a zone share their queues and codes, and a player is transferred to the instance
 * that has the match, where on_login and on_join run first. */

#define FRESHET_CODE_BYTES_MAX 16

/* Players meet only those who ask for the same name, size, teams and drop_in. */
typedef struct FreshetMode {
    const char *name; /* Up to 32 bytes (""). */
    uint32_t size;    /* Seats, 1 to 256. */
    uint32_t teams;   /* It divides the size (1). */
    bool drop_in;     /* It begins with its first player, and takes more while a seat is free. */
    uint32_t spectators_max;

    /* How far apart ratings may be at first (100), and how that grows with waiting (20). */
    double rating_range, rating_range_per_second;
    uint32_t width, height; /* Of its world (the server's world size). */
} FreshetMode;

typedef struct FreshetMatchRequest {
    FreshetMode mode;
    double rating;

    /* Those with the same key wait until they are this many, and then play in one team. */
    const char *party; /* Up to 192 bytes. */
    uint32_t party_size;

    bool spectator; /* It needs a code, and nothing else. */
    bool new_code;  /* Freshet draws a code in place of an empty one. */

    /* As a player typed it, or empty for the public queue. Those with the same code meet, and the
     * first makes the match. */
    const char *code;
} FreshetMatchRequest;

/* Asks for a seat, in place of the player's earlier request. False if that is refused at once, in
 * which case the command is rejected with the reason. In on_login, it accepts or refuses. */
FRESHET_API bool freshet_queue(FreshetPlayer player, const FreshetMatchRequest *request);
FRESHET_API void freshet_unqueue(FreshetPlayer player);

/* Its strings last until the callback returns, and are empty for a player who has not asked. */
typedef struct FreshetSeat {
    FreshetWorld world; /* The match's, or none. To give up a seat, move the player out of it. */
    int index, team;    /* From 0, and the teams alternate. Both are -1 without a seat. */
    bool spectator;
    const char *mode, *code;
    bool waiting;
    double waited_seconds;
} FreshetSeat;

FRESHET_API FreshetSeat freshet_seat(FreshetPlayer player);

/* Its strings last until the callback returns. */
typedef struct FreshetMatch {
    const char *mode, *code; /* A public match's code is "open-" and a number. */
    double rating;           /* The mean of those who began it. */
    uint32_t size, teams, players, spectators, spectators_max;
    bool drop_in;
    bool has_begun; /* False for a private table that is still filling. */
} FreshetMatch;

typedef struct FreshetMatchFilter {
    const char *mode; /* (any) */
    const char *code; /* Finds that one, even if it is private or full. */
    size_t skip;      /* For later pages. */
} FreshetMatchFilter;

/* Stores up to `capacity` of the zone's public matches that have room for a player or a spectator,
 * and returns how many it stored. `filter` may be NULL. */
FRESHET_API size_t freshet_matches(FreshetServer *server, const FreshetMatchFilter *filter,
                                   FreshetMatch *found, size_t capacity);

/* ---- Zones ----
 *
 * With --nats, a process is one instance of a zone, and shares accounts, bans and keys with the
 * others. Without it, these calls act as in a cluster that has no zones. */

typedef struct FreshetInstance {
    const char *zone, *name;
    uint32_t players, players_max; /* As of a second ago. */
    bool draining;                 /* It is stopping, and takes no players. */
} FreshetInstance;

/* The names of this process, or NULL without --nats. */
FRESHET_API const char *freshet_zone(FreshetServer *server);
FRESHET_API const char *freshet_instance(FreshetServer *server);

/* Those that are running, this one too. The result lasts until the callback returns, and is NULL
 * past the end. */
FRESHET_API size_t freshet_instance_count(FreshetServer *server);
FRESHET_API const FreshetInstance *freshet_instance_at(FreshetServer *server, size_t index);

#define FRESHET_TRANSFER_DOWN "down"       /* No such instance answers, or NATS does not. */
#define FRESHET_TRANSFER_FULL "full"       /* None has room. */
#define FRESHET_TRANSFER_REFUSED "refused" /* The name is in use there, or the game differs. */
#define FRESHET_TRANSFER_GONE "gone"       /* The player left, or lost the connection. */

typedef struct FreshetTransferOptions {
    const char *zone;       /* (this one, or any if `instance` is set) */
    const char *instance;   /* (another one that has room) */
    const FreshetPoint *at; /* Becomes the saved position (in another zone, none). */
    FreshetValue note;      /* For the game there. It is not saved, and takes 16 KiB at most. */

    /* Optional. With `ok`, it is the last call before on_leave, and what either changes still goes
     * along. Otherwise the player stays. The answer's player is the one who was to go. */
    FreshetCallback then;
} FreshetTransferOptions;

/* Sends a player to another instance, where on_login and on_join run. The player plays on until
 * that one has answered. False without --nats, and while this player's last transfer is open. */
FRESHET_API bool freshet_transfer(FreshetPlayer player, const FreshetTransferOptions *options);

/* The zone that sent the player here, or NULL after an ordinary login; and its note. */
FRESHET_API const char *freshet_transfer_origin(FreshetPlayer player);
FRESHET_API FreshetValue freshet_transfer_note(FreshetPlayer player);

typedef struct FreshetMessage {
    const char *topic;  /* 1 to 64 bytes. */
    FreshetValue value; /* 16 KiB at most, of what freshet_store_put takes. */

    /* It goes to each instance, this one too, that matches all of those that are set. */
    const char *zone, *instance;
    const char *player_name; /* Where this player is. */

    /* Set for on_message. */
    const char *from_zone, *from_instance;
    FreshetPlayer player; /* The one named. */
} FreshetMessage;

/* It arrives once at most, and never inside this call. False if too many wait. */
FRESHET_API bool freshet_publish(FreshetServer *server, const FreshetMessage *message);

#ifdef __cplusplus
}
#endif

#endif
