#include "server/accounts/accounts.h"

#include "protocol/values/value.h"

enum {
    RENEWALS_PER_LIFETIME = 8,
    CLAIMS_SHARED_MAX = 64 /* A backend may give one name to any number of accounts. */
};

static bool decode_claim(FreshetValue map, Claim *claim) {
    FreshetValue name = value_find(map, "name"), account = value_find(map, "account");
    FreshetValue seen = value_find(map, "seen_us");
    claim->seen_at = seen.type == FRESHET_INT ? seen.as.integer : CLAIM_ENDED;
    return name.type == FRESHET_STRING && name_normalize(name.as.string, &claim->name) &&
           account.type == FRESHET_STRING && account_parse(account.as.string, &claim->account);
}

bool claims_decode(Accounts *accounts, Bytes bytes, Claims *claims) {
    FreshetValue list = freshet_list(NULL, 0);
    claims->count = 0;
    if (bytes.size && !value_unpack(&accounts->decoder, bytes, &list, &(Failure){0})) return false;
    for (size_t i = 0; list.type == FRESHET_LIST && i < list.length; i++) {
        Claim claim;
        if (!decode_claim(list.as.items[i], &claim)) return false;
        ARRAY_PUSH(*claims, claim);
    }
    return list.type == FRESHET_LIST;
}

static Bytes encode(const Claims *claims, Buffer *out) {
    Arena arena = {0};
    FreshetValue *maps = arena_allocate(&arena, claims->count, sizeof *maps);
    for (size_t i = 0; i < claims->count; i++) {
        const Claim *claim = &claims->items[i];
        FreshetValue seen =
            claim->seen_at == CLAIM_ENDED ? freshet_none() : freshet_int(claim->seen_at);
        maps[i] = value_copy(
            &arena, FRESHET_STRUCT_OF(freshet_named("name", freshet_string(claim->name.text)),
                                      freshet_named("account", freshet_string(claim->account.text)),
                                      freshet_named("seen_us", seen)));
    }
    Bytes packed = value_pack(out, freshet_list(maps, claims->count), STRUCTS_AS_STORED);
    arena_free(&arena);
    return packed;
}

void claims_put(Accounts *accounts, const NameKey *key, const Claims *claims) {
    store_put(accounts->store, SPACE_NAMES, key->text, encode(claims, &accounts->scratch));
    IndexItems named = index_find(&accounts->by_name, key->text);
    for (size_t i = 0; i < named.count; i++) {
        Identity *other = named.items[i];
        if (!other->player && &other->claims != claims) other->leases_name = false;
    }
}

void claims_list_name(Accounts *accounts, Identity *identity) {
    identity->key = name_key(identity->name.text);
    index_add(&accounts->by_name, identity->key.text, identity);
}

void claims_drop_name(Accounts *accounts, Identity *identity) {
    index_remove(&accounts->by_name, identity->key.text, identity);
    if (identity->leases_name) accounts_release(accounts, SPACE_NAMES, identity->key.text);
    identity->leases_name = false;
    identity->key = (NameKey){0};
}

Claim *claims_find(const Claims *claims, const char *account) {
    for (size_t i = 0; i < claims->count; i++)
        if (!strcmp(claims->items[i].account.text, account)) return &claims->items[i];
    return NULL;
}

bool claims_have_spelling(const Claims *claims, const char *name) {
    for (size_t i = 0; i < claims->count; i++)
        if (claims->items[i].seen_at != CLAIM_ENDED && !strcmp(claims->items[i].name.text, name))
            return true;
    return false;
}

static Micros renewal_interval(const Accounts *accounts) {
    return accounts->claim_lifetime / RENEWALS_PER_LIFETIME;
}

/* Its owner may have played on for one interval after the last renewal. */
bool claim_is_in_force(const Accounts *accounts, const Claim *claim) {
    Micros lifetime = accounts->claim_lifetime;
    return claim && claim->seen_at != CLAIM_ENDED &&
           (!lifetime ||
            accounts_wall_time(accounts) - claim->seen_at < lifetime + renewal_interval(accounts));
}

const Claim *claims_first_in_force(const Accounts *accounts, const Claims *claims) {
    for (size_t i = 0; i < claims->count; i++)
        if (claim_is_in_force(accounts, &claims->items[i])) return &claims->items[i];
    return NULL;
}

/* Expired claims end for good, or a longer lifetime would give the name two owners. */
void claims_on_accepted(Accounts *accounts, Identity *identity) {
    if (!identity->has_claim || !identity->leases_name) return;
    Claims *claims = &identity->claims;
    Claim own = {identity->name, identity->account, accounts_wall_time(accounts)};
    Claim *earlier = claims_find(claims, own.account.text);
    for (size_t i = 0; i < claims->count; i++)
        if (!claim_is_in_force(accounts, &claims->items[i])) claims->items[i].seen_at = CLAIM_ENDED;
    if (earlier)
        *earlier = own;
    else if (claims->count < CLAIMS_SHARED_MAX || !claims_first_in_force(accounts, claims))
        ARRAY_PUSH(*claims, own);
    claims_put(accounts, &identity->key, claims);
    identity->leases_name = false;
    identity->renew_at = *accounts->now + renewal_interval(accounts);
    accounts_release(accounts, SPACE_NAMES, identity->key.text);
}

typedef struct Renewal {
    Accounts *accounts;
    NameKey key;
    Account account;
} Renewal;

static void renew(void *context, bool ok, Bytes bytes) {
    Renewal *renewal = context;
    Accounts *accounts = renewal->accounts;
    Claims claims = {0};
    bool is_read = ok && claims_decode(accounts, bytes, &claims);
    Claim *own = is_read ? claims_find(&claims, renewal->account.text) : NULL;
    if (own && own->seen_at != CLAIM_ENDED) {
        own->seen_at = accounts_wall_time(accounts);
        claims_put(accounts, &renewal->key, &claims);
    }
    if (ok) accounts_release(accounts, SPACE_NAMES, renewal->key.text);
    free(claims.items);
    free(renewal);
}

void claims_renew_if_due(Accounts *accounts, Identity *identity) {
    if (!accounts->claim_lifetime || !identity->has_claim || *accounts->now < identity->renew_at)
        return;
    identity->renew_at = *accounts->now + renewal_interval(accounts);
    Renewal *renewal = NEW(Renewal);
    *renewal = (Renewal){accounts, identity->key, identity->account};
    if (!store_get(accounts->store, SPACE_NAMES, identity->key.text, renew, renewal)) free(renewal);
}
