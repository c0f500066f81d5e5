/* The state machine that decides a login.
 *
 *     begin --> CHECK_NAME <---------------------------------+
 *                 |  '--> TAKES_OVER                         |
 *                 v                                          |
 *               CHECK_CLAIMS --+--> READING_CLAIMS ----------+  who has a right to the name?
 *                 |            '--> READING_CANDIDATE -------+  is this account the guest's own?
 *                 v                                          |
 *               CHECK_ACCOUNT -+--> READING_ACCOUNT ---------+  its character
 *                 |            '--> WITH_CLUSTER ------------+  does it belong in another zone?
 *                 v
 *               ADMITTED
 *
 * Any state can end in REFUSED or DISCONNECTED, and a wait also in ABANDONED. A cluster can borrow
 * a login at its beginning and after a failed read as well.
 *
 * Anything can happen during a wait, so each leads back to CHECK_NAME. The account's record is read
 * last and becomes a player in the same call, so no other copy of the character can be alive.
 *
 * In a cluster, each read takes a lease. An account's ends again unless a player comes of it, and
 * the name's lasts as long as the login. */
#include "server/accounts/accounts.h"

#include "protocol/message.h"
#include "protocol/values/value.h"
#include "support/log.h"

#include <stdio.h>

#define TEXT_NO_STORAGE "The server cannot reach its saved players. Try again later"

enum {
    NAME_STRIDE_MAX = 1 << 20
};

/* Ways to end. Like every step below, they return the next state. */

static LoginState refuse(PendingLogin *login, const char *code, const char *text) {
    login->code = code;
    failure_set(&login->reason, "%s", text);
    return LOGIN_REFUSED;
}

static LoginState disconnect(PendingLogin *login, const char *code, const char *text) {
    refuse(login, code, text);
    return LOGIN_DISCONNECTED;
}

static LoginState refuse_as_playing(PendingLogin *login) {
    if (identity_has_token(login->identity))
        return refuse(login, CODE_TOKEN, "This account is playing already");
    return refuse(login, CODE_NAME,
                  "You are already playing under this name, in another tab or window");
}

static LoginState refuse_as_damaged(PendingLogin *login) {
    log_error("the saved record for '%s' is damaged", login->identity->name.text);
    return refuse(login, CODE_STORAGE, "The saved player is damaged. Tell the operator");
}

static StoreCallback on_read;

static LoginState start_read(PendingLogin *login, LoginState state, const char *key) {
    Keyspace space = state == LOGIN_READING_CLAIMS ? SPACE_NAMES : SPACE_ACCOUNTS;
    snprintf(login->read_key.text, sizeof login->read_key.text, "%s", key);
    return store_get(login->accounts->store, space, key, on_read, login)
               ? state
               : refuse(login, CODE_STORAGE, TEXT_NO_STORAGE);
}

/* CHECK_NAME: what can be decided without the store. */

static void generate_name(PendingLogin *login) {
    Accounts *accounts = login->accounts;
    Identity guest = {0};
    const Ban *ban;
    do {
        accounts->names_generated += login->name_stride;
        snprintf(guest.name.text, sizeof guest.name.text, "Player-%llu",
                 (unsigned long long)accounts->names_generated);
        guest.key = name_key(guest.name.text);
        guest.account = account_of_guest(guest.name.text);
        ban = bans_match(accounts, (Ip){0}, &guest);
    } while (accounts_find_namesake(accounts, &guest) || (ban && ban->kind != BAN_ADDRESS));
    login->identity->name = guest.name;
}

/* A name that the player did not choose gives way to the next. Strides grow, so that a long run of
 * claimed names takes few reads. */
static LoginState on_name_taken(PendingLogin *login, const Name *as) {
    if (login->name_source == NAME_CHOSEN) {
        Failure text = {"That name is taken. Try another name"};
        if (strcmp(as->text, login->identity->name.text) != 0)
            failure_set(&text, "That name is taken, as '%s'. Try another name", as->text);
        return refuse(login, CODE_NAME, text.text);
    }
    if (login->name_source == NAME_GENERATED)
        login->name_stride = MIN(2 * login->name_stride, NAME_STRIDE_MAX);
    claims_drop_name(login->accounts, login->identity);
    login->identity->name = login->wanted_name;
    login->name_source = *login->wanted_name.text ? NAME_CHOSEN : NAME_GENERATED;
    return LOGIN_CHECK_NAME;
}

/* A secret is hashed with the name as its owner spells it. */
static void hash_secret(PendingLogin *login, const Name *name) {
    if (*login->secret) identity_set_secret(login->identity, name->text, text_bytes(login->secret));
}

/* The player gets the newer token, and keeps its name. */
static LoginState take_over(PendingLogin *login, Identity *own) {
    if (!login->accounts->listener.may_take_over(own->player)) return refuse_as_playing(login);
    Arena older = own->token_arena;
    own->token = login->identity->token;
    own->token_arena = login->identity->token_arena;
    login->identity->token_arena = older;
    login->own_player = own->player;
    return LOGIN_TAKES_OVER;
}

static LoginState check_name(PendingLogin *login) {
    Accounts *accounts = login->accounts;
    Identity *identity = login->identity;
    if (login->code) return LOGIN_REFUSED;
    if (!*identity->name.text) generate_name(login);
    if (!*identity->key.text) claims_list_name(accounts, identity);
    const Ban *ban = bans_match(accounts, login->ip, identity);
    if (ban) return disconnect(login, CODE_BANNED, ban->reason);

    Identity *namesake = accounts_find_namesake(accounts, identity);
    hash_secret(login, namesake && !accounts->is_durable ? &namesake->name : &identity->name);
    Identity *own = identity_has_token(identity)
                        ? index_find_one(&accounts->by_account, identity->account.text)
                        : namesake;
    if (own && identity_has_proof(own, identity_proof(identity).text)) return take_over(login, own);
    /* Owners whose names have come to look alike may play together, but no two of one spelling. */
    if (namesake && (!accounts->is_durable || !strcmp(namesake->name.text, identity->name.text)))
        return on_name_taken(login, &namesake->name);
    if (!accounts->router.context && accounts->player_count >= accounts->players_max)
        return disconnect(login, CODE_FULL, TEXT_FULL);
    return accounts->is_durable && !identity->has_claim ? LOGIN_CHECK_CLAIMS : LOGIN_CHECK_ACCOUNT;
}

/* CHECK_CLAIMS: whether the name is free, or this login's own. */

/* Another zone has admitted it, and has handed over its name and its account. */
static bool is_arrival(const PendingLogin *login) {
    return login->transfer.origin;
}

/* Among owners who share a name, a login with one's exact spelling can be only that owner's. */
static bool may_be_own(const PendingLogin *login, const Claim *claim) {
    const Claims *claims = &login->identity->claims;
    const char *name = login->identity->name.text;
    return account_is_guest(claim->account.text) &&
           (claim_is_in_force(login->accounts, claim) ||
            !claims_first_in_force(login->accounts, claims)) &&
           (!strcmp(claim->name.text, name) || !claims_have_spelling(claims, name));
}

/* Only its record can tell whether an account is this guest's. `guest:NAME` is read even without a
 * claim, since it may have been stored after the names were indexed. */
static bool next_candidate(PendingLogin *login, Claim *found) {
    const Identity *identity = login->identity;
    const Claims *claims = &identity->claims;
    *found = (Claim){.name = identity->name, .account = account_of_guest(identity->name.text)};
    if (is_arrival(login) || claims_find(claims, identity->account.text)) return false;
    if (!login->candidates_tried && !claims_find(claims, found->account.text)) return true;
    if (*identity->account.text || !pending_login_is_saved(login)) return false;
    for (size_t i = MAX(login->candidates_tried, 1) - 1; i < claims->count; i++) {
        login->candidates_tried = i + 1;
        *found = claims->items[i];
        if (may_be_own(login, found)) return true;
    }
    return false;
}

static LoginState check_claims(PendingLogin *login) {
    const Accounts *accounts = login->accounts;
    const Identity *identity = login->identity;
    if (!identity->leases_name) return start_read(login, LOGIN_READING_CLAIMS, identity->key.text);
    Claim candidate;
    if (next_candidate(login, &candidate)) {
        login->candidate_name = candidate.name;
        hash_secret(login, &candidate.name);
        return start_read(login, LOGIN_READING_CANDIDATE, candidate.account.text);
    }
    if (claim_is_in_force(accounts, claims_find(&identity->claims, identity->account.text)))
        return LOGIN_CHECK_ACCOUNT;
    const Identity *namesake = accounts_find_namesake(accounts, identity);
    if (namesake) return on_name_taken(login, &namesake->name);
    const Claim *other = claims_first_in_force(accounts, &identity->claims);
    return other ? on_name_taken(login, &other->name) : LOGIN_CHECK_ACCOUNT;
}

/* CHECK_ACCOUNT: the name is settled, and the character is left. */

static Account new_guest_account(const Identity *identity, bool is_saved) {
    Account first = account_of_guest(identity->name.text);
    return is_saved && !claims_find(&identity->claims, first.text)
               ? first
               : account_draw_for_guest(identity->name.text, is_saved);
}

/* The game may keep data under an account and then refuse the login. So `guest:NAME` is stored as
 * this secret's before the game sees it, with an ended claim, which leaves the name itself free. */
static void reserve_first_account(Accounts *accounts, Identity *identity) {
    const Account *account = &identity->account;
    if (!identity->leases_name || claims_find(&identity->claims, account->text) ||
        strcmp(account->text, account_of_guest(identity->name.text).text) != 0)
        return;
    ARRAY_PUSH(identity->claims, (Claim){identity->name, *account, CLAIM_ENDED});
    claims_put(accounts, &identity->key, &identity->claims);
    AccountRecord record = {.secret_hash = freshet_bytes(identity->secret_hash, SECRET_HASH_BYTES),
                            .fields = freshet_struct(NULL, 0)};
    store_put(accounts->store, SPACE_ACCOUNTS, account->text,
              account_record_encode(&accounts->scratch, &record));
}

static LoginState admit(PendingLogin *login, bool is_saved) {
    Accounts *accounts = login->accounts;
    Identity *identity = login->identity;
    if (!is_arrival(login)) identity->has_claim = is_saved && login->name_source != NAME_GENERATED;
    if (is_saved && !login->record.size) reserve_first_account(accounts, identity);
    store_end_lease(accounts->store, SPACE_ACCOUNTS, identity->account.text, false);
    index_add(&accounts->by_account, identity->account.text, identity);
    accounts->player_count++;
    return LOGIN_ADMITTED;
}

static LoginState check_account(PendingLogin *login) {
    Accounts *accounts = login->accounts;
    Identity *identity = login->identity;
    const char *account = identity->account.text;
    bool is_saved = pending_login_is_saved(login);
    if (!*account) identity->account = new_guest_account(identity, is_saved);
    const Ban *ban = bans_match(accounts, login->ip, identity);
    if (ban) return disconnect(login, CODE_BANNED, ban->reason);
    if (!is_saved)
        login->record = (Bytes){0};
    else if (store_is_full(accounts->store))
        return refuse(login, CODE_STORAGE, TEXT_NO_STORAGE);
    else if (!login->has_record || strcmp(login->read_key.text, account) != 0)
        return start_read(login, LOGIN_READING_ACCOUNT, account);

    const LoginRouter *router = &accounts->router;
    AccountRecord record;
    if (router->context && account_record_decode(&accounts->decoder, login->record, &record) &&
        router->place(router->context, login, value_string(record.zone)))
        return LOGIN_WITH_CLUSTER;
    return admit(login, is_saved);
}

/* The store's answers. */

static LoginState on_claims(PendingLogin *login, Bytes bytes) {
    Identity *identity = login->identity;
    if (!claims_decode(login->accounts, bytes, &identity->claims)) return refuse_as_damaged(login);
    identity->leases_name = true;
    store_end_lease(login->accounts->store, SPACE_NAMES, identity->key.text, false);
    login->candidates_tried = 0;
    if (!identity_has_token(identity) && !is_arrival(login)) identity->account = (Account){0};
    return LOGIN_CHECK_NAME;
}

/* A record without a claim gets one, and a claim ends if an operator has deleted its record. */
static void repair_claim(PendingLogin *login) {
    Identity *identity = login->identity;
    Claim *claim = claims_find(&identity->claims, login->read_key.text);
    if (!claim && login->record.size)
        ARRAY_PUSH(identity->claims,
                   (Claim){identity->name, login->read_key, accounts_wall_time(login->accounts)});
    else if (claim && !login->record.size)
        claim->seen_at = CLAIM_ENDED;
    else
        return;
    claims_put(login->accounts, &identity->key, &identity->claims);
}

static LoginState on_record(PendingLogin *login, Bytes bytes) {
    Identity *identity = login->identity;
    AccountRecord record;
    if (!account_record_decode(&login->accounts->decoder, bytes, &record))
        return refuse_as_damaged(login);
    login->has_record = true;
    login->record = bytes;
    bool is_guest = !identity_has_token(identity);
    bool knows_secret = is_guest && record.secret_hash.type == FRESHET_BYTES &&
                        identity_knows_secret(identity, value_bytes(record.secret_hash));
    if (login->state == LOGIN_READING_ACCOUNT)
        return is_guest && bytes.size && !knows_secret ? on_name_taken(login, &identity->name)
                                                       : LOGIN_CHECK_NAME;
    if (!identity->leases_name) return LOGIN_CHECK_NAME; /* The claims have changed meanwhile. */
    login->candidates_tried++;
    repair_claim(login);
    if (knows_secret && pending_login_is_saved(login)) {
        identity->account = login->read_key;
        identity->name = login->candidate_name;
    }
    return LOGIN_CHECK_NAME;
}

static LoginState on_failed_read(PendingLogin *login) {
    const LoginRouter *router = &login->accounts->router;
    InstanceId holder = store_lease_holder(login->accounts->store);
    if (holder && login->state == LOGIN_READING_CLAIMS && login->name_source == NAME_GENERATED)
        return on_name_taken(login, &login->identity->name);
    if (router->context && router->on_failed_read(router->context, login, holder))
        return LOGIN_WITH_CLUSTER;
    return refuse(login, CODE_STORAGE, TEXT_NO_STORAGE);
}

/* Runs the machine from `state`, until the login waits or is decided. */
static void run(PendingLogin *login, LoginState state) {
    for (login->state = login->session ? state : LOGIN_ABANDONED;;) {
        switch (login->state) {
        case LOGIN_CHECK_NAME: login->state = check_name(login); break;
        case LOGIN_CHECK_CLAIMS: login->state = check_claims(login); break;
        case LOGIN_CHECK_ACCOUNT: login->state = check_account(login); break;
        case LOGIN_READING_CLAIMS:
        case LOGIN_READING_CANDIDATE:
        case LOGIN_READING_ACCOUNT:
        case LOGIN_WITH_CLUSTER: login->has_record = false; return;
        case LOGIN_ADMITTED:
        case LOGIN_TAKES_OVER:
        case LOGIN_REFUSED:
        case LOGIN_DISCONNECTED: login->accounts->listener.on_decided(login); /* fall through */
        case LOGIN_ABANDONED: pending_login_destroy(login); return;
        }
    }
}

static void on_read(void *context, bool ok, Bytes bytes) {
    PendingLogin *login = context;
    Accounts *accounts = login->accounts;
    Account key = login->read_key;
    bool is_of_claims = login->state == LOGIN_READING_CLAIMS;
    if (!login->session)
        run(login, LOGIN_ABANDONED);
    else if (!ok)
        run(login, on_failed_read(login));
    else
        run(login, is_of_claims ? on_claims(login, bytes) : on_record(login, bytes));
    if (ok) accounts_release(accounts, is_of_claims ? SPACE_NAMES : SPACE_ACCOUNTS, key.text);
}

void admission_begin(PendingLogin *login, FreshetValue message) {
    const LoginRouter *router = &login->accounts->router;
    bool is_borrowed = router->context && router->on_begin(router->context, login, message);
    run(login, is_borrowed ? LOGIN_WITH_CLUSTER : LOGIN_CHECK_NAME);
}

void admission_continue(PendingLogin *login) {
    run(login, LOGIN_CHECK_NAME);
}

void admission_find_name_taken(PendingLogin *login) {
    run(login, on_name_taken(login, &login->identity->name));
}

void admission_refuse_as_playing(PendingLogin *login) {
    run(login, refuse_as_playing(login));
}

void admission_refuse(PendingLogin *login, const char *code, const char *text) {
    run(login, refuse(login, code, text));
}

void admission_disconnect(PendingLogin *login, const char *code, const char *text) {
    run(login, disconnect(login, code, text));
}
