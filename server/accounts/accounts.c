#include "server/accounts/accounts.h"

void accounts_free(Accounts *accounts) {
    bans_free(&accounts->bans);
    token_keys_free(&accounts->token_rules.keys);
    decoder_free(&accounts->decoder);
    buffer_free(&accounts->scratch);
}

static Identity *find_named(const Accounts *accounts, const NameKey *key, const char *name) {
    IndexItems found = index_find(&accounts->by_name, key->text);
    Identity *best = NULL;
    for (size_t i = 0; i < found.count; i++) {
        Identity *identity = found.items[i];
        if (identity->player && (!best || !strcmp(identity->name.text, name))) best = identity;
    }
    return best;
}

Identity *accounts_find_namesake(const Accounts *accounts, const Identity *identity) {
    return find_named(accounts, &identity->key, identity->name.text);
}

struct Player *accounts_player_named(const Accounts *accounts, const char *name) {
    NameKey key = name_key(name);
    const Identity *identity = find_named(accounts, &key, name);
    return identity ? identity->player : NULL;
}

struct Player *accounts_player_with(const Accounts *accounts, const char *account) {
    const Identity *identity = index_find_one(&accounts->by_account, account);
    return identity ? identity->player : NULL;
}

Identity *accounts_find_lease_holder(const Accounts *accounts, const char *key) {
    IndexItems found = index_find(&accounts->by_name, key);
    for (size_t i = 0; i < found.count; i++) {
        Identity *identity = found.items[i];
        if (identity->player && identity->leases_name) return identity;
    }
    return index_find_one(&accounts->by_account, key);
}

void accounts_release(Accounts *accounts, Keyspace space, const char *key) {
    IndexItems named = index_find(&accounts->by_name, key);
    for (size_t i = 0; i < named.count; i++)
        if (((const Identity *)named.items[i])->leases_name) return;
    if (!index_find_one(&accounts->by_account, key))
        store_end_lease(accounts->store, space, key, true);
}

void accounts_remove_player(Accounts *accounts, Identity *identity) {
    index_remove(&accounts->by_account, identity->account.text, identity);
    accounts->player_count--;
    store_end_lease(accounts->store, SPACE_ACCOUNTS, identity->account.text, true);
    claims_drop_name(accounts, identity);
}
