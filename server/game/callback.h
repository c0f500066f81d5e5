/* Every call into the game is made inside a callback's scope, which keeps two promises. Whatever
 * the game was handed lasts until the callback returns, and its changes to saved data are made all
 * or not at all. A callback that runs inside another one belongs to the outer one's scope. */
#pragma once

#include "protocol/sync/ack.h"
#include "server/game/transaction.h"
#include "support/arena.h"

/* Names a command for as long as its sender counts commands in the same way. Zero is none. */
typedef struct CommandRef {
    uint64_t player;
    uint32_t number, restarts;
    uint64_t call; /* If it is one. Keep it only through command_hold. */
    bool
        is_request; /* No client sent it, and `player` may stand for an offline account, or be 0. */
} CommandRef;

typedef struct Retired {
    void (*release)(void *object);
    void *object;
} Retired;

/* Zero is outside any callback. */
typedef struct CallbackScope {
    unsigned depth;
    CommandRef command;    /* The one that the game is carrying out, or finishing with an answer. */
    const Sight *sight;    /* Of the command that is running, or NULL. */
    struct Player *absent; /* The offline account of the request that is running, or NULL. */
    bool is_read_only;     /* The game is inside can_see. */
    Transaction transaction;
    ARRAY(Retired) retired;
    Arena arena; /* For values that the game is lent. */
} CallbackScope;

void callback_begin(Simulation *sim);
void callback_end(Simulation *sim);

/* Releases an object once the game can no longer be looking at it. */
void callback_retire(Simulation *sim, void (*release)(void *object), void *object);

void callback_scope_free(CallbackScope *scope);
