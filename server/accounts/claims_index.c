/* Files each saved name under its key at start-up. Guests from release 0.1 or from an import have
 * no claims, and claims lie under the wrong keys once Unicode's tables have changed. This only ever
 * adds claims, so it can be cut short and run again, and names that come to share a key all keep
 * their owners. */
#include "server/accounts/claims.h"

#include "protocol/values/value.h"
#include "server/app/host.h"
#include "support/log.h"

#include <assert.h>

#define RIVAL_WAIT MILLIS(100)

enum {
    KEYS_PER_WRITE = 1000
};

typedef struct Indexing Indexing;

typedef struct Filing {
    NameKey key;
    Claim claim;
    Indexing *indexing;
} Filing;

struct Indexing {
    Host *host;
    ARRAY(Filing) filings; /* Sorted by key before they are filed. */
    Claims claims;
    size_t reads, unfiled;
    bool has_version, has_rival;
    int64_t version;
};

static void on_version(void *context, bool ok, Bytes bytes) {
    Indexing *indexing = context;
    Saves *saves = &indexing->host->saves;
    FreshetValue version;
    indexing->reads--;
    indexing->has_version = ok;
    indexing->has_rival = !ok && store_rival(saves->store);
    if (ok && value_unpack(&saves->decoder, bytes, &version, &(Failure){0}))
        indexing->version = (int64_t)value_number(version);
}

/* No key is read twice, so no read is put off past a flush. */
static bool flush(Indexing *indexing, Failure *failure) {
    Store *store = indexing->host->saves.store;
    bool saved = store_flush(store);
    assert(!indexing->reads);
    return saved || fail(failure, "%s", store_problem(store));
}

/* The version's lease lets one zone do the work, while the others wait for it. */
static bool take_version(Indexing *indexing, Failure *failure) {
    for (;; clock_sleep_until(clock_now() + RIVAL_WAIT)) {
        indexing->reads += store_get(indexing->host->saves.store, SPACE_NAMES, NAMES_VERSION_KEY,
                                     on_version, indexing);
        flush(indexing, failure);
        if (!indexing->has_rival) return indexing->has_version || fail(failure, "a read failed");
    }
}

static bool collect_claims(void *context, const char *key, Bytes value, Failure *failure) {
    (void)failure;
    Indexing *indexing = context;
    Claims *claims = &indexing->claims;
    if (!claims_decode(indexing->host, value, claims)) return true;
    for (size_t i = 0; i < claims->count; i++) {
        Filing filing = {name_key(claims->items[i].name.text), claims->items[i], indexing};
        if (strcmp(filing.key.text, key) != 0) ARRAY_PUSH(indexing->filings, filing);
    }
    return true;
}

static bool collect_guest(void *context, const char *key, Bytes value, Failure *failure) {
    (void)value, (void)failure;
    Indexing *indexing = context;
    Claim claim = {.seen_at = host_wall_time(indexing->host)};
    if (account_name(key, &claim.name) && account_parse(key, &claim.account))
        ARRAY_PUSH(indexing->filings, (Filing){name_key(claim.name.text), claim, indexing});
    return true;
}

/* A claim that was moved sorts before the one that its account suggests, which is newer. */
static int compare(const void *first, const void *second) {
    const Filing *a = first, *b = second;
    int order = strcmp(a->key.text, b->key.text);
    return order ? order
                 : (a->claim.seen_at > b->claim.seen_at) - (a->claim.seen_at < b->claim.seen_at);
}

/* The context is the first of the filings for the key. */
static void on_claims(void *context, bool ok, Bytes bytes) {
    const Filing *first = context;
    Indexing *indexing = first->indexing;
    const Filing *end = indexing->filings.items + indexing->filings.count;
    Claims *claims = &indexing->claims;
    indexing->reads--;
    if (ok && claims_decode(indexing->host, bytes, claims)) {
        for (const Filing *at = first; at < end && name_keys_equal(&at->key, &first->key); at++)
            if (!claims_find(claims, at->claim.account.text)) ARRAY_PUSH(*claims, at->claim);
        claims_put(indexing->host, &first->key, claims);
        indexing->unfiled--;
    }
    if (ok) claims_release(indexing->host, &first->key);
}

static bool file_all(Indexing *indexing, Failure *failure) {
    Filing *filings = indexing->filings.items;
    if (!filings) return true;
    log_info("indexing %zu saved names", indexing->filings.count);
    qsort(filings, indexing->filings.count, sizeof *filings, compare);
    for (size_t i = 0; i < indexing->filings.count; i++) {
        if (i && name_keys_equal(&filings[i].key, &filings[i - 1].key)) continue;
        indexing->unfiled++;
        indexing->reads += store_get(indexing->host->saves.store, SPACE_NAMES, filings[i].key.text,
                                     on_claims, &filings[i]);
        if (indexing->reads == KEYS_PER_WRITE && !flush(indexing, failure)) return false;
    }
    return flush(indexing, failure);
}

static bool rebuild(Indexing *indexing, Failure *failure) {
    Store *store = indexing->host->saves.store;
    if (!store_scan(store, SPACE_NAMES, collect_claims, indexing, failure) ||
        !store_scan(store, SPACE_ACCOUNTS, collect_guest, indexing, failure) ||
        !file_all(indexing, failure))
        return false;
    if (indexing->unfiled) {
        log_warn("%zu names are busy or damaged; the next start indexes them", indexing->unfiled);
        return true;
    }
    Buffer version = {0};
    value_pack(&version, freshet_int(name_key_version()), STRUCTS_AS_STORED);
    store_put(store, SPACE_NAMES, NAMES_VERSION_KEY, buffer_bytes(&version));
    buffer_free(&version);
    return true;
}

bool claims_index(Host *host, Failure *failure) {
    if (!host->saves.is_durable) return true;
    Indexing indexing = {.host = host};
    bool ok = take_version(&indexing, failure) &&
              (indexing.version == name_key_version() || rebuild(&indexing, failure));
    store_end_lease(host->saves.store, SPACE_NAMES, NAMES_VERSION_KEY, true);
    ok = ok && flush(&indexing, failure);
    free(indexing.filings.items);
    free(indexing.claims.items);
    return ok || fail_within(failure, "cannot index the saved names");
}
