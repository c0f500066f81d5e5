/* libfreshet-test: run a game and its players in one process, in virtual time.
 *
 *     FreshetTest *test = freshet_test_start(&game, NULL);
 *     FreshetClient *ann = freshet_test_join(test, "ann", NULL);
 *     FRESHET_EXPECT_JSON(freshet_test_call(test, ann, "buy", "\"sword\"")->value, "90");
 *     freshet_test_end(test);
 *
 * The server and the clients are the real ones, so every call of game.h and client.h works on them,
 * except that the kit polls and destroys the clients. Time passes only inside the calls below.
 * A failure prints its reason and exits with 1, as does a wait of more than two virtual minutes.
 *
 * Link this library in place of the other two.
 */
#ifndef FRESHET_TEST_H
#define FRESHET_TEST_H

#include <freshet/client.h>
#include <freshet/game.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct FreshetTest FreshetTest;

/* Zero is a perfect link. */
typedef struct FreshetLink {
    double rtt_ms, jitter_ms;
    double loss_percent;    /* In each direction. */
    double rate_kbit_per_s; /* 0 is unlimited. */
} FreshetLink;

typedef struct FreshetTestOptions {
    uint64_t seed;    /* For the worlds and the links. The same seed gives the same run. */
    FreshetLink link; /* Of each player. Without one, state is sent in every tick. */
    FreshetClientOptions client; /* Such as `predict`, for each player. */
    const char *data_path;       /* A data folder to use and change (a new store in memory). */
    double grace_seconds;        /* (40) */
    double drain_seconds;        /* (900) */
    bool allows_misuse;          /* Otherwise a misuse of the game API is a failure. */
} FreshetTestOptions;

/* `options` may be NULL. Ending a test stops its server, and frees all that the kit returned. */
FRESHET_API FreshetTest *freshet_test_start(const FreshetGame *game,
                                            const FreshetTestOptions *options);
FRESHET_API void freshet_test_end(FreshetTest *test);

/* To set a scene, or to look behind it. A restart makes a new one. */
FRESHET_API FreshetServer *freshet_test_server(FreshetTest *test);

/* ---- Time ---- */

FRESHET_API void freshet_test_run(FreshetTest *test, uint32_t ticks);

/* Runs until the game has had every command and input so far, and each connected player has what
 * came of them. The calls below that say "settles" end with this. */
FRESHET_API void freshet_test_settle(FreshetTest *test);

/* ---- Players ---- */

/* Logs in and settles. The game may have refused the player, or not have decided yet. A name is
 * one account, so joining again is a later login, or a page reload if that player is away. */
FRESHET_API FreshetClient *freshet_test_join(FreshetTest *test, const char *name,
                                             const char *join_json);

/* Gives a command and settles. Returns its FRESHET_EVENT_ANSWER or FRESHET_EVENT_ERROR. */
FRESHET_API const FreshetEvent *freshet_test_call(FreshetTest *test, FreshetClient *client,
                                                  const char *op, const char *json);

/* Takes the player's oldest event of this type and name, or returns NULL. A NULL name matches all.
 * Updates of entities are not kept. */
FRESHET_API const FreshetEvent *freshet_test_take(FreshetTest *test, FreshetClient *client,
                                                  FreshetEventType type, const char *name);

/* The entities of a kind that the player sees, by their ids, and then NULL. */
FRESHET_API const FreshetEntityState *freshet_test_seen(FreshetClient *client, const char *kind,
                                                        size_t index);

/* Makes one of the game's requests as the admin port would, and settles. `account`, `key` and
 * `json` may be NULL. The result has `ok` and a `value`, or a `code` and a `text`. */
FRESHET_API const FreshetAnswer *freshet_test_request(FreshetTest *test, const char *name,
                                                      const char *account, const char *key,
                                                      const char *json);

/* ---- Trouble ---- */

FRESHET_API void freshet_test_set_link(FreshetTest *test, FreshetClient *client, FreshetLink link);

/* Both ends notice at once, and what was under way is lost. No time passes. */
FRESHET_API void freshet_test_disconnect(FreshetTest *test, FreshetClient *client);

/* Resumes, if the grace time allows, and settles. */
FRESHET_API void freshet_test_reconnect(FreshetTest *test, FreshetClient *client);

/* Does what SIGTERM does, and settles. The server runs on while the game holds a world, until the
 * drain time is over or this is called again. */
FRESHET_API void freshet_test_stop(FreshetTest *test);

/* Starts another server on the same store, with `game` or else the same one, and settles. Unless
 * the old one has stopped, it has crashed: what it had not yet written is lost. */
FRESHET_API void freshet_test_restart(FreshetTest *test, const FreshetGame *game);

/* ---- Assertions, for those who bring no framework ---- */

#define FRESHET_EXPECT(condition) freshet_test_expect(!!(condition), #condition, __FILE__, __LINE__)

/* A struct is an object with its members in the schema's order. */
#define FRESHET_EXPECT_JSON(value, json) freshet_test_expect_json(value, json, __FILE__, __LINE__)

/* Runs tick by tick until the condition holds. */
#define FRESHET_AWAIT(test, condition)                                                             \
    for (uint32_t freshet_waited = 0; !(condition); freshet_waited++)                              \
    freshet_test_await(test, freshet_waited, #condition, __FILE__, __LINE__)

FRESHET_API void freshet_test_expect(bool holds, const char *what, const char *file, int line);
FRESHET_API void freshet_test_expect_json(FreshetValue value, const char *json, const char *file,
                                          int line);
FRESHET_API void freshet_test_await(FreshetTest *test, uint32_t waited_ticks, const char *what,
                                    const char *file, int line);

#ifdef __cplusplus
}
#endif

#endif
