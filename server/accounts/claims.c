#include "server/accounts/claims.h"

#include "protocol/values/value.h"
#include "server/accounts/application.h"
#include "server/app/host.h"

#include <stdio.h>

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

bool claims_decode(Host *host, Bytes bytes, Claims *claims) {
    FreshetValue list = freshet_list(NULL, 0);
    claims->count = 0;
    if (bytes.size && !value_unpack(&host->saves.decoder, bytes, &list, &(Failure){0}))
        return false;
    for (size_t i = 0; list.type == FRESHET_LIST && i < list.length; i++) {
        Claim claim;
        if (!decode_claim(list.as.items[i], &claim)) return false;
        ARRAY_PUSH(*claims, claim);
    }
    return list.type == FRESHET_LIST;
}

static void encode(const Claims *claims, Buffer *out) {
    Arena arena = {0};
    FreshetValue *maps = arena_allocate(&arena, claims->count, sizeof *maps);
    for (size_t i = 0; i < claims->count; i++) {
        const Claim *claim = &claims->items[i];
        bool has_ended = claim->seen_at == CLAIM_ENDED;
        FreshetValue members[] = {
            freshet_named("name", freshet_string(claim->name.text)),
            freshet_named("account", freshet_string(claim->account.text)),
            freshet_named("seen_us", has_ended ? freshet_none() : freshet_int(claim->seen_at))};
        void *kept = arena_allocate(&arena, 1, sizeof members);
        maps[i] = freshet_struct(memcpy(kept, members, sizeof members), COUNT_OF(members));
    }
    value_pack(out, freshet_list(maps, claims->count), STRUCTS_AS_STORED);
    arena_free(&arena);
}

static bool leases(const NameHold *hold, const char *key) {
    return hold->is_leased && !strcmp(hold->key.text, key);
}

/* The hold of a connection's login, if it leases the key. */
static NameHold *waiting_hold(const Connection *connection, const NameKey *key) {
    NameHold *hold = connection->application ? &connection->application->identity.hold : NULL;
    return hold && leases(hold, key->text) ? hold : NULL;
}

void claims_put(Host *host, const NameKey *key, const Claims *claims) {
    Buffer packed = {0};
    encode(claims, &packed);
    store_put(host->saves.store, SPACE_NAMES, key->text, buffer_bytes(&packed));
    buffer_free(&packed);
    for (size_t i = 0; i < host->connections.count; i++) {
        NameHold *hold = waiting_hold(host->connections.items[i], key);
        if (hold && &hold->claims != claims) hold->is_leased = false;
    }
}

Player *claims_lessee(const Host *host, const char *key) {
    for (size_t i = 0; i < host->players.count; i++) {
        Player *player = host->players.items[i];
        if (leases(&player->identity.hold, key) || !strcmp(player->account, key)) return player;
    }
    return NULL;
}

void claims_release(Host *host, const NameKey *key) {
    if (!host->options.zone || claims_lessee(host, key->text)) return;
    for (size_t i = 0; i < host->connections.count; i++)
        if (waiting_hold(host->connections.items[i], key)) return;
    store_end_lease(host->saves.store, SPACE_NAMES, key->text, true);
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

static Micros renewal_interval(const Host *host) {
    return host->options.claim_lifetime / RENEWALS_PER_LIFETIME;
}

/* Its owner may have played on for one interval after the last renewal. */
bool claim_is_in_force(const Host *host, const Claim *claim) {
    Micros lifetime = host->options.claim_lifetime;
    return claim && claim->seen_at != CLAIM_ENDED &&
           (!lifetime || host_wall_time(host) - claim->seen_at < lifetime + renewal_interval(host));
}

const Claim *claims_first_in_force(const Host *host, const Claims *claims) {
    for (size_t i = 0; i < claims->count; i++)
        if (claim_is_in_force(host, &claims->items[i])) return &claims->items[i];
    return NULL;
}

/* Expired claims end for good, or a longer lifetime would give the name two owners. */
static void stake(const Host *host, Claims *claims, const Player *player) {
    Claim own = {.seen_at = host_wall_time(host)}, *earlier = claims_find(claims, player->account);
    snprintf(own.name.text, sizeof own.name.text, "%s", player->name);
    snprintf(own.account.text, sizeof own.account.text, "%s", player->account);
    for (size_t i = 0; i < claims->count; i++)
        if (!claim_is_in_force(host, &claims->items[i])) claims->items[i].seen_at = CLAIM_ENDED;
    if (earlier)
        *earlier = own;
    else if (claims->count < CLAIMS_SHARED_MAX || !claims_first_in_force(host, claims))
        ARRAY_PUSH(*claims, own);
}

void claims_on_accepted(Host *host, Player *player) {
    NameHold *hold = &player->identity.hold;
    if (!hold->is_claimed || !hold->is_leased) return;
    stake(host, &hold->claims, player);
    claims_put(host, &hold->key, &hold->claims);
    hold->is_leased = false;
    hold->renew_at = host->now + renewal_interval(host);
    claims_release(host, &hold->key);
}

typedef struct Renewal {
    Host *host;
    NameKey key;
    uint64_t player;
} Renewal;

static void renew(void *context, bool ok, Bytes bytes) {
    Renewal *renewal = context;
    Host *host = renewal->host;
    const Player *player = handles_find(&host->player_ids, renewal->player);
    Claims claims = {0};
    bool is_read = ok && player && claims_decode(host, bytes, &claims);
    Claim *own = is_read ? claims_find(&claims, player->account) : NULL;
    if (own && own->seen_at != CLAIM_ENDED) {
        own->seen_at = host_wall_time(host);
        claims_put(host, &renewal->key, &claims);
    }
    if (ok) claims_release(host, &renewal->key);
    free(claims.items);
    free(renewal);
}

void claims_on_check(Host *host, Player *player) {
    NameHold *hold = &player->identity.hold;
    if (!host->options.claim_lifetime || !hold->is_claimed || host->now < hold->renew_at) return;
    hold->renew_at = host->now + renewal_interval(host);
    Renewal *renewal = NEW(Renewal);
    *renewal = (Renewal){host, hold->key, player->id};
    if (!store_get(host->saves.store, SPACE_NAMES, hold->key.text, renew, renewal)) free(renewal);
}

void claims_on_gone(Host *host, Player *player) {
    const NameHold *hold = &player->identity.hold;
    if (hold->is_leased) claims_release(host, &hold->key);
}
