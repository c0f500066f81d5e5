/* libfreshet-client: play any Freshet game over UDP.
 *
 *     FreshetClient *client = freshet_client_create(
 *         &(FreshetClientOptions){.address = "localhost:48888", .name = "bob"});
 *     for (;;) {
 *         for (const FreshetEvent *event; (event = freshet_client_poll(client));) handle(event);
 *         for (size_t i = 0; i < freshet_client_visible_count(client); i++)
 *             draw(freshet_client_visible_at(client, i));
 *     }
 *
 * No call blocks but freshet_client_wait. Use a client from one thread at a time. Whatever the
 * library returns belongs to it and lasts until the next poll.
 */
#ifndef FRESHET_CLIENT_H
#define FRESHET_CLIENT_H

#include <freshet/schema.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct FreshetClient FreshetClient;

/* The player's own entity while the library replays input over it. */
typedef struct FreshetBody {
    FreshetPoint position;
    FreshetPoint velocity;
    uint64_t entity;
    uint32_t tick;         /* The one being stepped: freshet_tick in the server's on_tick. */
    FreshetValue fields;   /* A struct. Change the predicted ones with freshet_body_set. */
    bool replay;           /* This tick has been stepped before, so play no sound for it. */
    bool teleported;       /* Set it, and the way to `position` is not drawn. */
    double facing_radians; /* NaN. Set it to turn the avatar. */
    struct FreshetStepper *stepper; /* The library's own. */
} FreshetBody;

/* Advances `body` by one tick under `input`, by the same rules as the server. */
typedef void FreshetPredict(FreshetBody *body, const FreshetValue *input, void *data);

/* As freshet_set does on the server. False unless the field is predicted and the value fits it. */
FRESHET_API bool freshet_body_set(FreshetBody *body, const char *field, FreshetValue value);

typedef struct FreshetClientOptions {
    const char *address;   /* HOST:PORT, HOST or :PORT (127.0.0.1:48888). */
    const char *name;      /* Logs in as soon as it can. NULL waits for freshet_client_login. */
    const char *join_json; /* The game's join arguments, as a JSON object. */
    const char *game;      /* With game_version: a server that runs another game refuses. */
    uint32_t game_version;
    uint32_t interpolation_ms; /* How far in the past others are drawn (as the link needs). */
    FreshetPredict *predict;   /* For games with their own movement rules. */
    void *predict_data;

    /* A folder for the secret that claims a guest's name, and for servers' keys
     * ($XDG_DATA_HOME/freshet). Many clients may share it. With "" nothing is stored, and the
     * player is an unsaved guest unless it has a secret or a token. */
    const char *storage_path;
    const char *secret; /* In place of the stored one: random, and 128 bytes at most. */
    const char *token;  /* A JWT from the game's own backend. */

    /* With neither, a server is trusted by the system's CAs, or else as it was on first use. */
    const char *fingerprint; /* Of its key, as the server logs it. */
    const char *ca_path;     /* A PEM file, or "system". */
    bool plaintext;          /* No encryption. Servers accept that only from loopback. */

    bool watch;      /* See the world before logging in, where the game allows it. */
    bool persistent; /* Reconnect for ever, even to a server that said it was stopping. */
} FreshetClientOptions;

typedef enum FreshetState {
    FRESHET_CONNECTING,
    FRESHET_CONNECTED, /* The schema is here; not logged in. */
    FRESHET_PLAYING,
    FRESHET_RECONNECTING,
    FRESHET_CLOSED,
    FRESHET_TRANSFERRING /* On the way to another zone. */
} FreshetState;

typedef enum FreshetEventType {
    FRESHET_EVENT_CONNECTED,    /* The schema arrived. */
    FRESHET_EVENT_WELCOME,      /* Logged in, or resumed. `text` is the player's name. */
    FRESHET_EVENT_REFUSED,      /* `name` is a code and `text` the reason. Log in again to retry. */
    FRESHET_EVENT_WORLD,        /* A new world. Every entity of the old one has left. */
    FRESHET_EVENT_ENTER,        /* `entity` came into view. `name` is its kind. */
    FRESHET_EVENT_UPDATE,       /* `entity` changed: see `moved` and `changed_fields`. */
    FRESHET_EVENT_LEAVE,        /* `entity` is gone from the view. */
    FRESHET_EVENT_MESSAGE,      /* The game's event `name` with `value`. */
    FRESHET_EVENT_BLOB,         /* The blob `name` is complete in `value`. */
    FRESHET_EVENT_ERROR,        /* The server rejected a command; `text` says why. */
    FRESHET_EVENT_RECONNECTING, /* The connection broke. `name` is a code and `text` says how. */
    FRESHET_EVENT_RESET,  /* Events were lost, and unless `resumed`, commands in flight too. */
    FRESHET_EVENT_CLOSED, /* The last event. `name` is a code and `text` the reason. */
    FRESHET_EVENT_ANNOUNCEMENT, /* `text` is from the server's operator, for the player to read. */
    FRESHET_EVENT_TRANSFER,     /* On the way to the zone `name`. A welcome follows from there. */
    FRESHET_EVENT_ANSWER        /* The command `name`, given as `call`, is answered with `value`. */
} FreshetEventType;

typedef struct FreshetEvent {
    FreshetEventType type;
    uint32_t tick; /* The server's, for entities and messages. */
    uint64_t entity;
    uint64_t changed_fields; /* Bit i stands for the kind's field i. */
    bool moved;
    bool resumed; /* Of a welcome or a reset: this is the same player as before. */
    const char *name;
    const char *text;
    FreshetValue value;
    uint64_t call; /* Of an answer, and of an error that ends a call, whose `name` is a code. */
} FreshetEvent;

typedef struct FreshetPose {
    FreshetPoint position;
    FreshetPoint destination; /* Under a velocity, where it will be in a second. */
    double facing_radians;
    double speed; /* Units a second; 0 at rest. */
    bool walking; /* It has a destination, as opposed to a velocity. */
    FreshetPoint velocity;
    FreshetRotation rotation; /* The facing, unless the game has rotated it. */
} FreshetPose;

typedef struct FreshetEntityState {
    uint64_t id;
    const FreshetKind *kind;
    bool owned;
    FreshetPose pose;      /* What to draw now: smoothed, or predicted for the avatar. */
    FreshetPose confirmed; /* What the server said, as of `confirmed_tick`. */
    uint32_t confirmed_tick;
    FreshetValue fields; /* A struct. Another player's owner-only fields are FRESHET_NONE. */

    /* The fields that go with `pose`: predicted ones for the avatar, and smoothed ones on their way
     * from value to value. The others are as in `fields`. */
    FreshetValue shown;
} FreshetEntityState;

typedef struct FreshetView {
    FreshetPoint world_size;
    FreshetPoint center; /* Where the camera belongs now. */
    double radius;
    uint64_t entity; /* What the view follows, or 0 for a fixed point. */
    uint64_t avatar; /* `entity` when the player owns it, else 0. This one is predicted. */
    FreshetPoint world_origin; /* The world's lowest corner. */

    /* With their fractions: the ticks at which the avatar is drawn, and all the others. */
    double tick, render_tick;
} FreshetView;

typedef struct FreshetStats {
    uint64_t received_bytes, sent_bytes; /* On the wire, with UDP and IP headers. */
    double rtt_ms;
    double loss_percent;
    double allowed_kbit_per_s; /* The rate that the server has found for this link. */
    double silent_ms;          /* Since the server was heard. A sound link brings news every 2 s. */
    uint32_t players;          /* On the whole server. */
    uint32_t unconfirmed_commands;
    bool synced;             /* The first state of this world has arrived. */
    double interpolation_ms; /* How far in the past others are drawn. */
    double lead_ms;          /* How far ahead of the arriving state the avatar is. */

    /* With input_per_tick: the ticks that the server has checked, and those that were first
     * predicted wrongly. */
    uint64_t predicted_ticks, mispredicted_ticks;
} FreshetStats;

typedef enum FreshetResult {
    FRESHET_OK,
    FRESHET_BUSY,    /* Too many commands at once. Poll, then try again. */
    FRESHET_INVALID, /* freshet_client_error says why. */
    FRESHET_OFFLINE  /* Not logged in. */
} FreshetResult;

/* Never NULL: a bad option or a server that is not there arrives as FRESHET_EVENT_CLOSED. */
FRESHET_API FreshetClient *freshet_client_create(const FreshetClientOptions *options);
FRESHET_API void freshet_client_destroy(FreshetClient *client);

/* The next event, or NULL when there is none for now. Call it until NULL, every frame. */
FRESHET_API const FreshetEvent *freshet_client_poll(FreshetClient *client);

/* For programs with no frames: sleeps until a poll is worthwhile, `timeout_ms` at most. */
FRESHET_API void freshet_client_wait(FreshetClient *client, uint32_t timeout_ms);

/* The UDP socket, for your own event loop, or -1. Still poll every 50 ms or so. */
FRESHET_API int64_t freshet_client_socket(const FreshetClient *client);

/* A NULL name asks the server to make one up. `join_json` may be NULL. */
FRESHET_API FreshetResult freshet_client_login(FreshetClient *client, const char *name,
                                               const char *join_json);

/* Leaves after every command sent so far, or at once when there is no connection. Poll on until
 * FRESHET_EVENT_CLOSED, code "left". */
FRESHET_API void freshet_client_leave(FreshetClient *client);

/* Sends a command. It is applied once and in order, even across a reconnection. */
FRESHET_API FreshetResult freshet_client_send(FreshetClient *client, const char *op,
                                              FreshetValue args);
FRESHET_API FreshetResult freshet_client_send_json(FreshetClient *client, const char *op,
                                                   const char *json);

/* Sends a command, and reports how it went. After FRESHET_OK, exactly one FRESHET_EVENT_ANSWER or
 * FRESHET_EVENT_ERROR follows within a minute, and has `call`: any number of yours but 0. */
FRESHET_API FreshetResult freshet_client_call(FreshetClient *client, const char *op,
                                              FreshetValue args, uint64_t call);
FRESHET_API FreshetResult freshet_client_call_json(FreshetClient *client, const char *op,
                                                   const char *json, uint64_t call);

/* Sets what the player holds down; members left out are zero, and numbers are clamped to their
 * ranges. Cheap to call every frame, and a press of one frame still arrives. */
FRESHET_API FreshetResult freshet_client_hold(FreshetClient *client, FreshetValue input);
FRESHET_API FreshetResult freshet_client_hold_json(FreshetClient *client, const char *json);

/* Why the last call did not return FRESHET_OK. */
FRESHET_API const char *freshet_client_error(const FreshetClient *client);

FRESHET_API FreshetState freshet_client_state(const FreshetClient *client);

/* The player's name as the server holds it, or NULL when not logged in. */
FRESHET_API const char *freshet_client_name(const FreshetClient *client);

/* The zone that last welcomed the player. NULL when not logged in, and outside a cluster. */
FRESHET_API const char *freshet_client_zone(const FreshetClient *client);

/* Whether the server saves this player, as of the last welcome. */
FRESHET_API bool freshet_client_saved(const FreshetClient *client);

/* NULL until FRESHET_EVENT_CONNECTED; lasts until the next such event. */
FRESHET_API const FreshetSchema *freshet_client_schema(const FreshetClient *client);

FRESHET_API const FreshetView *freshet_client_view(FreshetClient *client);
FRESHET_API const FreshetStats *freshet_client_stats(FreshetClient *client);

/* Entities in view, in no fixed order. NULL for an index or an id that is not there. */
FRESHET_API size_t freshet_client_entity_count(const FreshetClient *client);
FRESHET_API const FreshetEntityState *freshet_client_entity_at(FreshetClient *client, size_t index);
FRESHET_API const FreshetEntityState *freshet_client_entity(FreshetClient *client, uint64_t id);

/* What to draw: the entities that exist at the moment that the poses show. That is a little in the
 * past, so this lacks one that has only just entered and keeps one that has only just left. Read
 * their `fields`, since the calls that take an id know only what is in view. */
FRESHET_API size_t freshet_client_visible_count(FreshetClient *client);
FRESHET_API const FreshetEntityState *freshet_client_visible_at(FreshetClient *client,
                                                                size_t index);

/* An entity's field by name, or NULL. */
FRESHET_API const FreshetValue *freshet_client_field(FreshetClient *client, uint64_t id,
                                                     const char *name);

#ifdef __cplusplus
}
#endif

#endif
