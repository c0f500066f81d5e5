/* Stores the claims to each saved name under its key at start-up. Guests from release 0.1 or from
 * an import have no claims, and claims lie under the wrong keys once Unicode's tables have changed.
 * This only ever adds claims, so it can be cut short and run again, and names that come to share a
 * key all keep their owners. */
#include "server/accounts/accounts.h"

#include "protocol/values/value.h"
#include "support/log.h"

#include <assert.h>

#define LEASE_RETRY_WAIT MILLIS(100)

enum {
    KEYS_PER_WRITE = 1000
};

typedef struct Indexing Indexing;

typedef struct KeyedClaim {
    NameKey key;
    Claim claim;
    Indexing *indexing;
} KeyedClaim;

struct Indexing {
    Accounts *accounts;
    ARRAY(KeyedClaim) keyed; /* Sorted by key before they are stored. */
    Claims claims;
    size_t reads, keys_left;
    bool has_version, is_leased_elsewhere;
    int64_t version;
};

static void on_version(void *context, bool ok, Bytes bytes) {
    Indexing *indexing = context;
    Accounts *accounts = indexing->accounts;
    FreshetValue version;
    indexing->reads--;
    indexing->has_version = ok;
    indexing->is_leased_elsewhere = !ok && store_lease_holder(accounts->store);
    if (ok && value_unpack(&accounts->decoder, bytes, &version, &(Failure){0}))
        indexing->version = (int64_t)value_number(version);
}

/* No key is read twice, so no read is put off past a flush. */
static bool flush(Indexing *indexing, Failure *failure) {
    Store *store = indexing->accounts->store;
    bool saved = store_flush(store);
    assert(!indexing->reads);
    return saved || fail(failure, "%s", store_problem(store));
}

/* The version's lease lets one zone do the work, while the others wait for it. */
static bool take_version(Indexing *indexing, Failure *failure) {
    for (;; clock_sleep_until(clock_now() + LEASE_RETRY_WAIT)) {
        indexing->reads += store_get(indexing->accounts->store, SPACE_NAMES, NAMES_VERSION_KEY,
                                     on_version, indexing);
        flush(indexing, failure);
        if (!indexing->is_leased_elsewhere)
            return indexing->has_version || fail(failure, "a read failed");
    }
}

static bool collect_claims(void *context, const char *key, Bytes value, Failure *failure) {
    (void)failure;
    Indexing *indexing = context;
    Claims *claims = &indexing->claims;
    if (!claims_decode(indexing->accounts, value, claims)) return true;
    for (size_t i = 0; i < claims->count; i++) {
        KeyedClaim entry = {name_key(claims->items[i].name.text), claims->items[i], indexing};
        if (strcmp(entry.key.text, key) != 0) ARRAY_PUSH(indexing->keyed, entry);
    }
    return true;
}

static bool collect_guest(void *context, const char *key, Bytes value, Failure *failure) {
    (void)value, (void)failure;
    Indexing *indexing = context;
    Claim claim = {.seen_at = accounts_wall_time(indexing->accounts)};
    if (account_name(key, &claim.name) && account_parse(key, &claim.account))
        ARRAY_PUSH(indexing->keyed, (KeyedClaim){name_key(claim.name.text), claim, indexing});
    return true;
}

/* A claim that was moved sorts before the one that its account suggests, which is newer. */
static int compare(const void *first, const void *second) {
    const KeyedClaim *a = first, *b = second;
    int order = strcmp(a->key.text, b->key.text);
    return order ? order
                 : (a->claim.seen_at > b->claim.seen_at) - (a->claim.seen_at < b->claim.seen_at);
}

/* The context is the first of the claims with that key. */
static void on_claims(void *context, bool ok, Bytes bytes) {
    const KeyedClaim *first = context;
    Indexing *indexing = first->indexing;
    const KeyedClaim *end = indexing->keyed.items + indexing->keyed.count;
    Claims *claims = &indexing->claims;
    indexing->reads--;
    if (ok && claims_decode(indexing->accounts, bytes, claims)) {
        for (const KeyedClaim *at = first; at < end && name_keys_equal(&at->key, &first->key); at++)
            if (!claims_find(claims, at->claim.account.text)) ARRAY_PUSH(*claims, at->claim);
        claims_put(indexing->accounts, &first->key, claims);
        indexing->keys_left--;
    }
    if (ok) accounts_release(indexing->accounts, SPACE_NAMES, first->key.text);
}

static bool store_all(Indexing *indexing, Failure *failure) {
    KeyedClaim *keyed = indexing->keyed.items;
    if (!keyed) return true;
    log_info("indexing %zu saved names", indexing->keyed.count);
    qsort(keyed, indexing->keyed.count, sizeof *keyed, compare);
    for (size_t i = 0; i < indexing->keyed.count; i++) {
        if (i && name_keys_equal(&keyed[i].key, &keyed[i - 1].key)) continue;
        indexing->keys_left++;
        indexing->reads += store_get(indexing->accounts->store, SPACE_NAMES, keyed[i].key.text,
                                     on_claims, &keyed[i]);
        if (indexing->reads == KEYS_PER_WRITE && !flush(indexing, failure)) return false;
    }
    return flush(indexing, failure);
}

static bool rebuild(Indexing *indexing, Failure *failure) {
    Store *store = indexing->accounts->store;
    if (!store_scan(store, SPACE_NAMES, collect_claims, indexing, failure) ||
        !store_scan(store, SPACE_ACCOUNTS, collect_guest, indexing, failure) ||
        !store_all(indexing, failure))
        return false;
    if (indexing->keys_left) {
        log_warn("%zu names are busy or damaged; the next start indexes them", indexing->keys_left);
        return true;
    }
    store_put(store, SPACE_NAMES, NAMES_VERSION_KEY,
              value_pack(&indexing->accounts->scratch, freshet_int(name_key_version()),
                         STRUCTS_AS_STORED));
    return true;
}

bool claims_index(Accounts *accounts, Failure *failure) {
    if (!accounts->is_durable) return true;
    Indexing indexing = {.accounts = accounts};
    bool ok = take_version(&indexing, failure) &&
              (indexing.version == name_key_version() || rebuild(&indexing, failure));
    store_end_lease(accounts->store, SPACE_NAMES, NAMES_VERSION_KEY, true);
    ok = ok && flush(&indexing, failure);
    free(indexing.keyed.items);
    free(indexing.claims.items);
    return ok || fail_within(failure, "cannot index the saved names");
}
