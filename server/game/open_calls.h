/* Calls that wait for the game's answer. Each ends exactly once: with an answer, with a rejection,
 * or when its time runs out.
 *
 * An answer is given out only when the callback that made it has returned, because that callback's
 * changes may yet be undone. */
#pragma once

#include "server/game/callback.h"
#include "server/world/world.h"

enum {
    CALL_LIFETIME_SECONDS = 30,
    CALLS_PER_PLAYER_MAX = 256
};

typedef struct CallOutcome {
    const char *code, *text; /* NULL for an answer. */
    FreshetValue value;
} CallOutcome;

/* A caller makes this the first member of its own struct, and sets the first three members. */
typedef struct Call {
    /* Tells the caller and frees the call. It must not call the game. */
    void (*finish)(Simulation *sim, struct Call *call, const CallOutcome *outcome);
    const FreshetField *type; /* Of the answer. NULL takes whatever the store would. */
    /* Optional. A callback of this call's has changed saved data, which is not written yet. */
    void (*on_change)(Simulation *sim, struct Call *call);

    unsigned holds; /* Callbacks that may yet answer it. The game's handle counts for ever. */
    uint64_t id;
    Stamp deadline;
    struct Call *older, *newer;
    bool is_answered;
    bool was_undone; /* The last of its callbacks that tried to change saved data could not. */
    FreshetValue answer;
} Call;

extern const FreshetField NO_ANSWER; /* The type of a call that declares none. */

/* Zero is empty. */
typedef struct OpenCalls {
    Handles ids;
    Call *oldest, *newest;
    Ids answered; /* By the running callback, or left by it with nobody to answer. */
} OpenCalls;

/* Returns the id that the game knows it by. With 0, too many are open and the caller keeps it. */
uint64_t call_open(Simulation *sim, Call *call);
Call *call_with_id(const Simulation *sim, uint64_t id);

/* The value fits the call's type, and is copied. */
void call_give_answer(Simulation *sim, Call *call, FreshetValue value);
void call_fail(Simulation *sim, Call *call, const char *code, const char *text);

/* At the end of a callback. `undone` is NULL, or why its changes were not made. */
void open_calls_deliver(Simulation *sim, const char *undone);
void open_calls_expire(Simulation *sim);
void open_calls_end_all(Simulation *sim);
void open_calls_free(OpenCalls *calls);

/* ---- A player's commands as calls ---- */

/* Makes a call of a command, and holds it for the running callback. Without `tells_answer`, its
 * sender hears only of a failure. False, after a rejection, if too many are open. */
bool command_open_call(Simulation *sim, CommandRef *command, const FreshetField *type,
                       bool tells_answer);

/* The running command, for a callback that comes later. Its call stays open until that one has run,
 * so take this only once the callback is certain to. */
CommandRef command_hold(Simulation *sim);

/* If the game can no longer answer the call, it ends with the callback. Call it last in that. */
void command_release(Simulation *sim, CommandRef command);

void command_on_change(Simulation *sim, bool is_undone);

/* Keeps the running command's call open for the game's handle, which it returns, or else 0. */
uint64_t command_defer(Simulation *sim);

/* What has been answered still goes out, ahead of the goodbye. */
void commands_end_calls(Simulation *sim, struct Player *player);
