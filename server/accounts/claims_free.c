/* Freeing reads the name's claims, then each claimant's account, whose lease shows whether another
 * zone has the player, and then the claims again to change them. The accounts stay as they are. */
#include "server/accounts/accounts.h"

static void finish(Freeing *freeing, FreeingState state) {
    freeing->result.state = state;
    free(freeing->claims.items);
}

static void finish_unread(Freeing *freeing) {
    finish(freeing, store_lease_holder(freeing->accounts->store) ? FREEING_IN_USE : FREEING_FAILED);
}

static void get(Freeing *freeing, Keyspace space, const char *key, StoreCallback *then) {
    if (!store_get(freeing->accounts->store, space, key, then, freeing))
        finish(freeing, FREEING_FAILED);
}

static void on_durable(void *freeing, bool ok, Bytes nothing) {
    (void)nothing;
    finish(freeing, ok ? FREEING_DONE : FREEING_FAILED);
}

static void end_claims(Freeing *freeing) {
    Accounts *accounts = freeing->accounts;
    Claims *claims = &freeing->claims;
    FreeingResult *result = &freeing->result;
    bool names_one_owner = claims_have_spelling(claims, freeing->name.text), is_in_use = false;
    for (size_t i = 0; i < claims->count; i++) {
        Claim *claim = &claims->items[i];
        if (claim->seen_at == CLAIM_ENDED) continue;
        is_in_use |= accounts_player_with(accounts, claim->account.text) != NULL;
        if (names_one_owner && strcmp(claim->name.text, freeing->name.text) != 0) {
            result->remaining++;
        } else {
            claim->seen_at = CLAIM_ENDED;
            result->freed++;
        }
    }
    if (is_in_use || !result->freed) {
        finish(freeing, is_in_use ? FREEING_IN_USE : FREEING_UNCLAIMED);
        return;
    }
    claims_put(accounts, &freeing->key, claims);
    if (!store_commit(accounts->store, on_durable, freeing)) finish(freeing, FREEING_FAILED);
}

static StoreCallback on_claims, on_account;

static void read_next(Freeing *freeing) {
    const Claims *claims = &freeing->claims;
    while (freeing->accounts_read < claims->count &&
           claims->items[freeing->accounts_read].seen_at == CLAIM_ENDED)
        freeing->accounts_read++;
    if (freeing->accounts_read < claims->count)
        get(freeing, SPACE_ACCOUNTS, claims->items[freeing->accounts_read].account.text,
            on_account);
    else
        get(freeing, SPACE_NAMES, freeing->key.text, on_claims);
}

static void on_account(void *context, bool ok, Bytes bytes) {
    (void)bytes;
    Freeing *freeing = context;
    const char *account = freeing->claims.items[freeing->accounts_read++].account.text;
    if (ok) accounts_release(freeing->accounts, SPACE_ACCOUNTS, account);
    if (ok)
        read_next(freeing);
    else
        finish_unread(freeing);
}

static void on_claims(void *context, bool ok, Bytes bytes) {
    Freeing *freeing = context;
    if (ok) accounts_release(freeing->accounts, SPACE_NAMES, freeing->key.text);
    if (!ok || !claims_decode(freeing->accounts, bytes, &freeing->claims))
        finish_unread(freeing);
    else if (freeing->accounts_read < freeing->claims.count)
        read_next(freeing);
    else
        end_claims(freeing);
}

void freeing_start(Freeing *freeing, Accounts *accounts, const Name *name) {
    *freeing = (Freeing){.accounts = accounts, .name = *name, .key = name_key(name->text)};
    if (store_problem(accounts->store))
        finish(freeing, FREEING_FAILED);
    else
        get(freeing, SPACE_NAMES, freeing->key.text, on_claims);
}
