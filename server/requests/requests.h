/* Requests to the game, from the admin port or from the game itself. Each runs once, in the
 * instance that has its account, and its record in the store is written with what it changes.
 *
 *     lease the record --> it has an outcome already --------------------------+
 *           |                                                                  v
 *           +--> the account is here, or is free and leased --> run --> put the outcome, commit
 *           '--> another instance has it: let go, tell that one, and start again later
 *
 * Only the record's lease decides who runs a request, so a message between instances is a hint that
 * may be lost or repeated. The game's own request is *queued*: its record is put with the changes
 * of the callback that makes it, and a sweep finds it after a crash.
 *
 *     key/NAME|KEY   the outcome of a request from outside
 *     own/RANDOM     a queued request, or for a short while the outcome of one without a key */
#pragma once

#include "server/accounts/accounts.h"
#include "server/game/simulation.h"
#include "server/requests/record.h"

#define CODE_KEY_REUSED "key-reused"

enum {
    REQUEST_KEY_BYTES_MAX = 256,
    REQUEST_BYTES_MAX = 64 * 1024,
    REQUESTS_OPEN_MAX = 16384
};

typedef struct RequestOrder {
    const char *name; /* Without one, it only asks whether the account exists. */
    const char *account, *key;
    FreshetValue args;
    bool is_queued;
} RequestOrder;

/* Runs exactly once, when the outcome is durable or 30 s have passed, and never in a callback. */
typedef void RequestListener(void *context, const CallOutcome *outcome);

typedef struct Sweep {
    struct Requests *requests;
    Buffer after;
    Micros due_at; /* NEVER while its page is being read. */
} Sweep;

typedef struct Requests {
    Simulation *sim; /* The owner sets these two. */
    Accounts *accounts;

    ARRAY(struct Request *) open;
    Index by_key;
    Sweep sweeps[2];
    bool is_used; /* A game without requests may still ask whether accounts exist. */
    Decoder decoder;
    Buffer packed, checked;
    Account checked_account;
    Arena arena;
} Requests;

/* Conforms the order to the game's. What it then points to lasts until the next call. */
bool requests_check(Requests *requests, RequestOrder *order, Failure *failure);

/* Takes an order that has just been checked. `listener` may be NULL. False if too much waits. */
bool requests_submit(Requests *requests, const RequestOrder *order, RequestListener *listener,
                     void *context, Failure *failure);

/* Has a look at a record: another instance has passed it on, or the sweep has found it. `order` is
 * empty, or packed if the record does not hold it. */
void requests_look_at(Requests *requests, const char *key, Bytes order);

void requests_update(Requests *requests); /* Once a tick. */
void requests_stop(Requests *requests);   /* Before the game does, and the store. */
void requests_free(Requests *requests);   /* After the store has closed. */

/* sweep.c. Finds queued requests that nobody attends to, and outcomes that have expired. */
void sweeps_update(Requests *requests);
