/* Which accounts have a right to a name.
 *
 * The store's space `names` has the claims for each NameKey. Usually one is in force. There are
 * more when a backend gave the name out as well, or when names that were claimed apart have come to
 * share a key. Ended claims stay, so that an owner can return to a name that nobody else took.
 *
 * In a cluster, a login leases the key until its claim is written. An unsaved guest makes no claim,
 * and keeps the lease instead.
 *
 *     claims.c         the record, and a player's part in it
 *     claims_index.c   making the records from the accounts, at start-up
 *     claims_free.c    an operator's order to free a name
 */
#pragma once

#include "server/accounts/account.h"
#include "support/memory.h"

#include <freshet/game.h>

struct Player;

#define CLAIM_ENDED LONG_AGO

typedef struct Claim {
    Name name; /* As its owner spells it. */
    Account account;
    Micros seen_at; /* Since 1970, or CLAIM_ENDED. */
} Claim;

typedef ARRAY(Claim) Claims;

/* What a login or a player has of its name. */
typedef struct NameHold {
    NameKey key;
    bool is_leased; /* `claims` is current, and no other instance can change it. */
    Claims claims;
    bool is_claimed; /* The player has a claim, or makes one when it is accepted. */
    Micros renew_at;
} NameHold;

/* Replaces the contents of `claims`. No bytes give none. */
bool claims_decode(FreshetServer *host, Bytes bytes, Claims *claims);

/* Other logins that have read the key will read it again. */
void claims_put(FreshetServer *host, const NameKey *key, const Claims *claims);

/* Ends the key's lease, unless a login or a player still needs it. */
void claims_release(FreshetServer *host, const NameKey *key);

Claim *claims_find(const Claims *claims, const char *account);
bool claims_have_spelling(const Claims *claims, const char *name);     /* Among those not ended. */
bool claim_is_in_force(const FreshetServer *host, const Claim *claim); /* False for NULL. */
const Claim *claims_first_in_force(const FreshetServer *host, const Claims *claims);

/* The player for whom this instance leases an account or a name's key, or NULL. */
struct Player *claims_lessee(const FreshetServer *host, const char *key);

/* A player's life. It calls the last once the host no longer lists it. */
void claims_on_accepted(FreshetServer *host, struct Player *player);
void claims_on_check(FreshetServer *host, struct Player *player);
void claims_on_gone(FreshetServer *host, struct Player *player);

/* Gives each saved name a claim under its present key, unless that has been done. It blocks. */
bool claims_index(FreshetServer *host, Failure *failure);

typedef enum FreeingState {
    FREEING_UNDER_WAY,
    FREEING_DONE, /* And durable. */
    FREEING_UNCLAIMED,
    FREEING_IN_USE,
    FREEING_FAILED
} FreeingState;

typedef struct FreeingResult {
    FreeingState state;
    size_t freed, remaining;
} FreeingResult;

typedef struct Freeing Freeing;

/* Ends the claims that are spelt like `name`, or if there are none, all that share its key. */
Freeing *freeing_start(FreshetServer *host, const Name *name);
FreeingResult freeing_result(const Freeing *freeing);

/* Takes NULL. One that is under way still runs to its end. */
void freeing_drop(Freeing *freeing);
