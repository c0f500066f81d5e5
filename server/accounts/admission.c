/* Who may have which name and account.
 *
 * An application may wait for the store, and anything can happen meanwhile. So `consider` starts
 * from the top after each answer. It reads the name's claims, then the guests' accounts that might
 * be this login's, and last the record of its own account, which becomes a player in the same call:
 * no other copy can be alive by then.
 *
 * In a cluster, each read takes a lease. An account's ends again unless a player comes of it, and
 * the name's lasts as long as the application. */
#include "server/app/host.h"

#include "protocol/values/value.h"
#include "server/accounts/application.h"
#include "support/log.h"

#include <stdio.h>
#include <string.h>

#define TEXT_DAMAGED "The saved player is damaged. Tell the operator"
#define TAKEOVER_SILENCE SECONDS(5) /* A live link has answered a ping by then. */

enum {
    NAME_STRIDE_MAX = 1 << 20
};

static bool consider(Connection *connection, Application *application);

/* These end an application: they return false for "does not wait". */
static bool refuse(Connection *connection, const char *code, const char *text) {
    login_send_refusal(connection, code, text);
    return false;
}

static bool turn_away(Connection *connection, const char *code, const char *text) {
    connection_close(connection, code, text);
    return false;
}

static bool refuse_as_playing(Connection *connection, const Application *application) {
    if (identity_has_token(&application->identity))
        return refuse(connection, CODE_TOKEN, "This account is playing already");
    return refuse(connection, CODE_NAME,
                  "You are already playing under this name, in another tab or window");
}

static void release_name(Application *application) {
    NameHold *hold = &application->identity.hold;
    if (!hold->is_leased) return;
    hold->is_leased = false;
    claims_release(application->host, &hold->key);
}

static bool is_free(const Host *host, const char *name) {
    const Ban *ban = bans_match(host, (ClientIp){0}, name, account_of_guest(name).text);
    return !player_named(host, name) && (!ban || ban->kind == BAN_ADDRESS);
}

static void generate_name(Application *application) {
    Host *host = application->host;
    do {
        host->names_made += application->name_stride;
        snprintf(application->name.text, sizeof application->name.text, "Player-%llu",
                 (unsigned long long)host->names_made);
    } while (!is_free(host, application->name.text));
}

/* Strides grow, so that a long run of claimed names takes few reads. */
static bool try_another_name(Connection *connection, Application *application) {
    if (application->name_source == NAME_GENERATED)
        application->name_stride = MIN(2 * application->name_stride, NAME_STRIDE_MAX);
    application->name = application->wanted_name;
    application->name_source = *application->name.text ? NAME_CHOSEN : NAME_GENERATED;
    release_name(application);
    application->identity.hold.key = (NameKey){0};
    return consider(connection, application);
}

static bool find_name_taken(Connection *connection, Application *application, const char *as) {
    if (application->name_source == NAME_GENERATED ||
        application->name_source == NAME_FROM_PROVIDER)
        return try_another_name(connection, application);
    Failure text = {"That name is taken. Try another name"};
    if (strcmp(as, application->name.text) != 0)
        failure_set(&text, "That name is taken, as '%s'. Try another name", as);
    return refuse(connection, CODE_NAME, text.text);
}

/* Another zone has admitted it, and has handed over its name and its account. */
static bool is_arrival(const Application *application) {
    return application->luggage.origin;
}

static bool is_stored(const Application *application) {
    const Identity *identity = &application->identity;
    return application->host->saves.is_durable && !application->luggage.is_unsaved &&
           (identity_has_token(identity) ||
            (identity->has_secret && application->name_source == NAME_CHOSEN));
}

static void admit(Connection *connection, Application *application) {
    Host *host = application->host;
    const char *account = application->account.text;
    bool stored = is_stored(application);
    if (!is_arrival(application))
        application->identity.hold.is_claimed =
            stored && application->name_source != NAME_GENERATED;
    Player *player = player_create(host, application->name.text, account, application->args);
    player->transient = application->transient;
    character_start(&player->character, stored ? buffer_bytes(&application->record) : (Bytes){0},
                    stored);
    character_arrive(&player->character, &application->luggage);
    store_end_lease(host->saves.store, SPACE_ACCOUNTS, account, false);
    identity_move(&player->identity, &application->identity);
    login_ask_game(connection, player);
}

bool admission_may_take_over(const Player *player) {
    return player->state == PLAYER_PLAYING &&
           (!player->connection || peer_silence(player->connection->peer) >= TAKEOVER_SILENCE);
}

/* The player gets the newer token, and keeps its name. */
static bool reclaim(Connection *connection, Application *application, Player *player) {
    if (!admission_may_take_over(player)) return refuse_as_playing(connection, application);
    Identity former = player->identity;
    player->identity = application->identity;
    player->identity.hold = former.hold;
    former.hold = application->identity.hold;
    application->identity = former;
    player->transient = application->transient;
    login_resume(connection, player, freshet_none());
    return false;
}

static StoreCallback on_record;

static bool look_up(Connection *connection, Application *application, Space space,
                    const char *key) {
    application->looked_up.space = space;
    snprintf(application->looked_up.text, sizeof application->looked_up.text, "%s", key);
    application->has_record = false;
    return store_get(application->host->saves.store, space, key, on_record, application) ||
           refuse(connection, CODE_STORAGE, TEXT_NO_STORAGE);
}

static bool belongs_elsewhere(Application *application) {
    Host *host = application->host;
    AccountRecord record = {0};
    if (!host->options.zone) return false;
    if (is_stored(application))
        account_record_decode(&host->saves.decoder, buffer_bytes(&application->record), &record);
    return host->options.zone->place(application, application->account.text,
                                     account_record_zone(&record));
}

/* With the name settled, only the account is left. */
static bool consider_account(Connection *connection, Application *application) {
    Host *host = application->host;
    const char *name = application->name.text, *account = application->account.text;
    if (!*account) {
        Account first = account_of_guest(name);
        bool is_first =
            is_stored(application) && !claims_find(&application->identity.hold.claims, first.text);
        application->account =
            is_first ? first : account_draw_for_guest(name, is_stored(application));
    }
    const Ban *ban = bans_match(host, connection->ip, name, account);
    if (ban) return turn_away(connection, CODE_BANNED, ban->reason);
    if (is_stored(application) && store_is_full(host->saves.store))
        return refuse(connection, CODE_STORAGE, TEXT_NO_STORAGE);
    bool has_own_record = application->has_record && !strcmp(application->looked_up.text, account);
    if (is_stored(application) && !has_own_record)
        return look_up(connection, application, SPACE_ACCOUNTS, account);
    if (belongs_elsewhere(application)) return true;
    admit(connection, application);
    return false;
}

/* Among owners who share a name, a login with one's exact spelling can be only that owner's. */
static bool may_be_own(const Application *application, const Claim *claim) {
    const Host *host = application->host;
    const Claims *claims = &application->identity.hold.claims;
    const char *name = application->name.text;
    return account_is_guest(claim->account.text) &&
           (claim_is_in_force(host, claim) || !claims_first_in_force(host, claims)) &&
           (!strcmp(claim->name.text, name) || !claims_have_spelling(claims, name));
}

/* Only its record can tell whether an account is this guest's. `guest:NAME` is read even without a
 * claim, since it may have been stored after the names were indexed. */
static bool find_account_to_try(Application *application, Claim *found) {
    const Claims *claims = &application->identity.hold.claims;
    const char *own = application->account.text;
    *found =
        (Claim){.name = application->name, .account = account_of_guest(application->name.text)};
    if (is_arrival(application) || claims_find(claims, own)) return false;
    if (!application->accounts_tried && !claims_find(claims, found->account.text)) return true;
    if (*own || !is_stored(application)) return false;
    for (size_t i = MAX(application->accounts_tried, 1) - 1; i < claims->count; i++) {
        application->accounts_tried = i + 1;
        *found = claims->items[i];
        if (may_be_own(application, found)) return true;
    }
    return false;
}

/* A secret is hashed with the name, as its owner spells it. */
static void hash_secret(Application *application, const char *name) {
    if (*application->secret)
        identity_set_secret(&application->identity, name, text_bytes(application->secret));
}

static bool try_account(Connection *connection, Application *application, const Claim *claim) {
    application->looked_up.name = claim->name;
    hash_secret(application, claim->name.text);
    return look_up(connection, application, SPACE_ACCOUNTS, claim->account.text);
}

static bool consider_claims(Connection *connection, Application *application,
                            const Player *namesake) {
    const Host *host = application->host;
    const NameHold *hold = &application->identity.hold;
    Claim next;
    if (!hold->is_leased) return look_up(connection, application, SPACE_NAMES, hold->key.text);
    if (find_account_to_try(application, &next)) return try_account(connection, application, &next);
    if (claim_is_in_force(host, claims_find(&hold->claims, application->account.text)))
        return consider_account(connection, application);
    if (namesake) return find_name_taken(connection, application, namesake->name);
    const Claim *other = claims_first_in_force(host, &hold->claims);
    if (other && application->name_source != NAME_FROM_TOKEN)
        return find_name_taken(connection, application, other->name.text);
    return consider_account(connection, application);
}

/* Returns whether it now waits, for the store or for another zone. */
static bool consider(Connection *connection, Application *application) {
    Host *host = connection->host;
    Identity *identity = &application->identity;
    const char *name = application->name.text, *account = application->account.text;
    if (application->flaw_code)
        return refuse(connection, application->flaw_code, application->flaw.text);
    if (!*name) generate_name(application);
    if (!*identity->hold.key.text) identity->hold.key = name_key(name);

    const Ban *ban = bans_match(host, connection->ip, name, *account ? account : NULL);
    if (ban) return turn_away(connection, CODE_BANNED, ban->reason);
    Player *namesake = player_named(host, name);
    hash_secret(application, namesake && !host->saves.is_durable ? namesake->name : name);
    Player *own = identity_has_token(identity) ? player_with_account(host, account) : namesake;
    if (own && identity_has_proof(&own->identity, identity_proof(identity).text))
        return reclaim(connection, application, own);
    /* Owners whose names have come to look alike may play together, but no two of one spelling. */
    if (namesake && (!host->saves.is_durable || !strcmp(namesake->name, name)))
        return find_name_taken(connection, application, namesake->name);
    if (!host->options.zone && host->players.count >= host->options.players_max)
        return turn_away(connection, CODE_FULL, TEXT_FULL);
    return host->saves.is_durable && !identity->hold.is_claimed
               ? consider_claims(connection, application, namesake)
               : consider_account(connection, application);
}

static bool refuse_as_damaged(Connection *connection, const Application *application) {
    log_error("the saved record for '%s' is damaged", application->name.text);
    return refuse(connection, CODE_STORAGE, TEXT_DAMAGED);
}

static bool take_claims(Connection *connection, Application *application, Bytes bytes) {
    Host *host = application->host;
    NameHold *hold = &application->identity.hold;
    if (!claims_decode(host, bytes, &hold->claims))
        return refuse_as_damaged(connection, application);
    hold->is_leased = true;
    store_end_lease(host->saves.store, SPACE_NAMES, hold->key.text, false);
    application->accounts_tried = 0;
    if (!identity_has_token(&application->identity) && !is_arrival(application))
        application->account = (Account){0};
    return consider(connection, application);
}

/* A record without a claim gets one, and a claim ends if an operator has deleted its record. */
static void reconcile(Application *application, const Account *account, bool has_record) {
    Host *host = application->host;
    NameHold *hold = &application->identity.hold;
    Claim *claim = claims_find(&hold->claims, account->text);
    if (!claim && has_record)
        ARRAY_PUSH(hold->claims, (Claim){application->name, *account, host_wall_time(host)});
    else if (claim && !has_record)
        claim->seen_at = CLAIM_ENDED;
    else
        return;
    claims_put(host, &hold->key, &hold->claims);
}

static bool take_record(Connection *connection, Application *application, Bytes bytes) {
    const Identity *identity = &application->identity;
    AccountRecord record;
    if (!account_record_decode(&application->host->saves.decoder, bytes, &record))
        return refuse_as_damaged(connection, application);
    Account account;
    memcpy(account.text, application->looked_up.text, sizeof account.text);
    bool knows_secret = !identity_has_token(identity) && record.secret_hash.type == FRESHET_BYTES &&
                        identity_knows_secret(identity, value_bytes(record.secret_hash));
    if (!strcmp(account.text, application->account.text)) {
        if (bytes.size && !knows_secret && !identity_has_token(identity))
            return find_name_taken(connection, application, application->name.text);
    } else if (identity->hold.is_leased) {
        application->accounts_tried++;
        reconcile(application, &account, bytes.size);
        if (knows_secret && is_stored(application)) {
            application->account = account;
            application->name = application->looked_up.name;
        }
    }
    application->has_record = true;
    application->record.size = 0;
    buffer_append(&application->record, bytes.data, bytes.size);
    return consider(connection, application);
}

static void settle(Connection *connection, Application *application, bool waits) {
    if (connection) connection->application = waits ? application : NULL;
    if (waits) return;
    release_name(application);
    if (connection) commands_run_early(connection, &application->early_commands);
    application_free(application);
}

static Connection *applicant(const Application *application) {
    const Host *host = application->host;
    for (size_t i = 0; i < host->connections.count; i++)
        if (host->connections.items[i]->application == application)
            return host->connections.items[i];
    return NULL;
}

Connection *application_connection(const Application *application) {
    Connection *connection = applicant(application);
    return connection && connection->peer ? connection : NULL;
}

static bool take_failure(Connection *connection, Application *application) {
    Host *host = connection->host;
    InstanceId rival = store_rival(host->saves.store);
    if (rival && application->looked_up.space == SPACE_NAMES &&
        application->name_source == NAME_GENERATED)
        return try_another_name(connection, application);
    return (host->options.zone && host->options.zone->on_unread(application, rival)) ||
           refuse(connection, CODE_STORAGE, TEXT_NO_STORAGE);
}

static bool take_answer(Connection *connection, Application *application, bool ok, Bytes bytes) {
    if (!ok) return take_failure(connection, application);
    return application->looked_up.space == SPACE_NAMES
               ? take_claims(connection, application, bytes)
               : take_record(connection, application, bytes);
}

static void on_record(void *context, bool ok, Bytes bytes) {
    Application *application = context;
    Host *host = application->host;
    LookUp read = application->looked_up;
    NameKey key = application->identity.hold.key;
    Connection *connection = applicant(application);
    settle(connection, application,
           connection && connection->peer && take_answer(connection, application, ok, bytes));
    if (!ok || !host->options.zone) return;
    if (read.space == SPACE_NAMES)
        claims_release(host, &key);
    else if (!player_with_account(host, read.text))
        store_end_lease(host->saves.store, SPACE_ACCOUNTS, read.text, true);
}

/* It reads its record again, since the lease on it ended while the cluster had the application. */
void application_continue(Application *application) {
    Connection *connection = applicant(application);
    application->has_record = false;
    settle(connection, application,
           connection && connection->peer && consider(connection, application));
}

void application_refuse(Application *application, const char *code, const char *text) {
    Connection *connection = applicant(application);
    settle(connection, application, connection && refuse(connection, code, text));
}

void application_refuse_as_playing(Application *application) {
    Connection *connection = applicant(application);
    settle(connection, application, connection && refuse_as_playing(connection, application));
}

void application_find_name_taken(Application *application) {
    Connection *connection = applicant(application);
    settle(connection, application,
           connection && connection->peer &&
               find_name_taken(connection, application, application->name.text));
}

void application_turn_away(Application *application, const char *code, const char *text) {
    Connection *connection = applicant(application);
    settle(connection, application, connection && turn_away(connection, code, text));
}

void admission_apply(Connection *connection, FreshetValue login) {
    const Zone *zone = connection->host->options.zone;
    Application *application = application_read(connection->host, login);
    settle(connection, application,
           (zone && zone->on_login(application, login)) || consider(connection, application));
}
