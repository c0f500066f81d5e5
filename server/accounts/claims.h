/* Which accounts have a right to a name.
 *
 * The store's space `names` has the claims for each NameKey. Usually one is in force. There are
 * more when names that were claimed apart have come to share a key. Ended claims stay, so that an
 * owner can return to a name that nobody else took.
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

typedef struct Accounts Accounts;
typedef struct Identity Identity;

#define CLAIM_ENDED LONG_AGO

typedef struct Claim {
    Name name; /* As its owner spells it. */
    Account account;
    Micros seen_at; /* Since 1970, or CLAIM_ENDED. */
} Claim;

typedef ARRAY(Claim) Claims;

/* Replaces the contents of `claims`. No bytes give none. */
bool claims_decode(Accounts *accounts, Bytes bytes, Claims *claims);

/* Other logins that have read the key will read it again. */
void claims_put(Accounts *accounts, const NameKey *key, const Claims *claims);

Claim *claims_find(const Claims *claims, const char *account);
bool claims_have_spelling(const Claims *claims, const char *name);    /* Among those not ended. */
bool claim_is_in_force(const Accounts *accounts, const Claim *claim); /* False for NULL. */
const Claim *claims_first_in_force(const Accounts *accounts, const Claims *claims);

/* An identity is listed under its name's key while it has that name. Dropping ends its lease. */
void claims_list_name(Accounts *accounts, Identity *identity);
void claims_drop_name(Accounts *accounts, Identity *identity);

/* The game has accepted the player. */
void claims_on_accepted(Accounts *accounts, Identity *identity);

/* Call it now and then for each player. */
void claims_renew_if_due(Accounts *accounts, Identity *identity);

/* Gives each saved name a claim under its present key, unless that has been done. It blocks. */
bool claims_index(Accounts *accounts, Failure *failure);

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

typedef struct Freeing {
    Accounts *accounts;
    Name name;
    NameKey key;
    Claims claims;
    size_t accounts_read;
    FreeingResult result;
} Freeing;

/* Ends the claims that are spelt like `name`, or if there are none, all that share its key. The
 * struct must stay while it is under way. */
void freeing_start(Freeing *freeing, Accounts *accounts, const Name *name);
