/* Who may have which name and account.
 *
 * An application may wait for the store, and anything can happen meanwhile. So `consider` starts
 * from the top after each answer, and nothing is reserved. The account's record is the last thing
 * that it waits for, and becomes a player in the same call: no other copy can be alive by then.
 * In a cluster, reading a record takes its lease, which ends again unless a player comes of it. */
#include "server/host/host.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"
#include "server/host/application.h"
#include "support/log.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <string.h>

#define TEXT_PLAYING "This account is playing already"

enum {
    NAME_STRIDE_MAX = 1 << 20
};

static void application_free(Application *application) {
    OPENSSL_cleanse(application->secret, sizeof application->secret);
    identity_free(&application->identity);
    value_release(&application->args);
    buffer_free(&application->record);
    luggage_free(&application->luggage);
    free(application);
}

/* These end an application: they return false for "does not wait". */
static bool refuse(Connection *connection, const char *code, const char *text) {
    login_send_refusal(connection, code, text);
    return false;
}

static bool turn_away(Connection *connection, const char *code, const char *text) {
    connection_close(connection, code, text);
    return false;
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
    application->name_source = NAME_GENERATED;
    application->name_checked = false;
}

static bool is_stored(const Application *application) {
    const Identity *identity = &application->identity;
    return application->host->saves.is_durable && !application->luggage.is_unsaved &&
           (identity_has_token(identity) ||
            (identity->has_secret && application->name_source == NAME_CHOSEN));
}

static void admit(Connection *connection, Application *application, const Account *account) {
    Player *player =
        player_create(application->host, application->name.text, account->text, application->args);
    player->transient = application->transient;
    character_start(&player->character, buffer_bytes(&application->record), is_stored(application));
    character_arrive(&player->character, &application->luggage);
    store_keep(application->host->saves.store, account->text);
    identity_move(&player->identity, &application->identity);
    login_ask_game(connection, player);
}

static bool reclaim(Connection *connection, Application *application, Player *player) {
    bool is_away = player->state == PLAYER_PLAYING && !player->connection;
    if (!is_away && identity_has_token(&application->identity))
        return refuse(connection, CODE_TOKEN, TEXT_PLAYING);
    if (!is_away || !identity_proves(&application->identity, &player->identity))
        return refuse(connection, CODE_NAME, TEXT_NAME_REFUSED);
    identity_move(&player->identity, &application->identity);
    player->transient = application->transient;
    login_resume(connection, player, freshet_none());
    return false;
}

static StoreCallback on_record;

static bool look_up(Connection *connection, Application *application, const Account *account) {
    Store *store = application->host->saves.store;
    application->looked_up = *account;
    return store_get(store, SPACE_ACCOUNTS, account->text, on_record, application) ||
           refuse(connection, CODE_STORAGE, TEXT_NO_STORAGE);
}

static bool belongs_elsewhere(Application *application, const Account *account) {
    Host *host = application->host;
    AccountRecord record;
    return host->options.zone &&
           account_record_decode(&host->saves.decoder, buffer_bytes(&application->record),
                                 &record) &&
           host->options.zone->place(application, account->text, account_record_zone(&record));
}

/* Returns whether it now waits, for the store or for another zone. */
static bool consider(Connection *connection, Application *application) {
    Host *host = connection->host;
    Identity *identity = &application->identity;
    const char *name = application->name.text;
    if (application->flaw_code)
        return refuse(connection, application->flaw_code, application->flaw.text);
    if (application->name_source == NAME_GENERATED && player_named(host, name))
        generate_name(application);
    if (*application->secret) identity_set_secret(identity, name, text_bytes(application->secret));

    Account account = account_of(identity, name), claim = account_of_guest(name);
    const Ban *ban = bans_match(host, connection->ip, name, account.text);
    if (ban) return turn_away(connection, CODE_BANNED, ban->reason);
    Player *holder = player_with_account(host, account.text);
    if (holder) return reclaim(connection, application, holder);
    if (!host->options.zone && host->players.count >= host->options.players_max)
        return turn_away(connection, CODE_FULL, TEXT_FULL);
    if (player_named(host, name)) return refuse(connection, CODE_NAME, TEXT_NAME_REFUSED);

    if (host->saves.is_durable && !application->name_checked)
        return look_up(connection, application, &claim);
    if (is_stored(application) && store_is_full(host->saves.store))
        return refuse(connection, CODE_STORAGE, TEXT_NO_STORAGE);
    if (is_stored(application) && !application->record_loaded)
        return look_up(connection, application, &account);
    if (belongs_elsewhere(application, &account)) return true;
    admit(connection, application, &account);
    return false;
}

/* Growing strides, so that a long run of claimed names takes few reads. */
static bool try_another_name(Connection *connection, Application *application) {
    application->name_stride = MIN(2 * application->name_stride, NAME_STRIDE_MAX);
    generate_name(application);
    return consider(connection, application);
}

bool application_sought_own(const Application *application) {
    return application->name_checked || !identity_has_token(&application->identity);
}

static bool take_record(Connection *connection, Application *application, Bytes bytes) {
    AccountRecord record;
    if (!account_record_decode(&application->host->saves.decoder, bytes, &record)) {
        log_error("the saved record for '%s' is damaged", application->name.text);
        return refuse(connection, CODE_STORAGE, "The saved player is damaged. Tell the operator");
    }
    bool is_own = application_sought_own(application);
    bool is_claimed = !application->name_checked && bytes.size;
    if (is_claimed && application->name_source == NAME_GENERATED)
        return try_another_name(connection, application);
    if (is_claimed &&
        (record.secret_hash.type != FRESHET_BYTES ||
         !identity_knows_secret(&application->identity, value_bytes(record.secret_hash))))
        return refuse(connection, CODE_NAME, TEXT_NAME_REFUSED);

    application->name_checked = true;
    application->record_loaded = is_own;
    application->record.size = 0;
    if (is_own) buffer_append(&application->record, bytes.data, bytes.size);
    return consider(connection, application);
}

static void settle(Connection *connection, Application *application, bool waits) {
    if (connection) connection->application = waits ? application : NULL;
    if (!waits) application_free(application);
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
    if (rival && !application->name_checked && application->name_source == NAME_GENERATED)
        return try_another_name(connection, application);
    return (host->options.zone && host->options.zone->on_unread(application, rival)) ||
           refuse(connection, CODE_STORAGE, TEXT_NO_STORAGE);
}

static void on_record(void *context, bool ok, Bytes bytes) {
    Application *application = context;
    Host *host = application->host;
    Account account = application->looked_up;
    Connection *connection = applicant(application);
    bool waits =
        connection && connection->peer &&
        (ok ? take_record(connection, application, bytes) : take_failure(connection, application));
    settle(connection, application, waits);
    if (ok && host->options.zone && !player_with_account(host, account.text))
        store_release(host->saves.store, account.text);
}

/* What it had read is no longer under its lease. */
void application_continue(Application *application) {
    Connection *connection = applicant(application);
    application->name_checked = application->name_source == NAME_FROM_TOKEN;
    application->record_loaded = false;
    settle(connection, application,
           connection && connection->peer && consider(connection, application));
}

void application_refuse(Application *application, const char *code, const char *text) {
    Connection *connection = applicant(application);
    settle(connection, application, connection && refuse(connection, code, text));
}

void application_refuse_as_playing(Application *application) {
    if (identity_has_token(&application->identity) && application_sought_own(application))
        application_refuse(application, CODE_TOKEN, TEXT_PLAYING);
    else
        application_refuse(application, CODE_NAME, TEXT_NAME_REFUSED);
}

void application_turn_away(Application *application, const char *code, const char *text) {
    Connection *connection = applicant(application);
    settle(connection, application, connection && turn_away(connection, code, text));
}

static bool read_token(Application *application, FreshetValue token, Failure *failure) {
    const Host *host = application->host;
    Identity *identity = &application->identity;
    if (token.type == FRESHET_NONE)
        return !host->options.tokens.required || fail(failure, "This server requires a token");
    return token_verify(&host->token_rules, token, host_wall_time(host), &identity->arena,
                        &identity->claims, failure);
}

static bool read_secret(Application *application, FreshetValue secret, Failure *failure) {
    if (secret.type == FRESHET_NONE) return true;
    if (secret.type != FRESHET_STRING || secret.length > SECRET_BYTES_MAX)
        return fail(failure, "A secret is a string of %d bytes at most", SECRET_BYTES_MAX);
    memcpy(application->secret, secret.as.string, secret.length);
    return true;
}

/* The game's backend has the last word on names, so the one that it gives needs no claim. */
static bool read_name(Application *application, FreshetValue wanted) {
    FreshetValue given = value_find(application->identity.claims, "name");
    if (given.type == FRESHET_STRING && name_normalize(given.as.string, &application->name)) {
        application->name_source = NAME_FROM_TOKEN;
        application->name_checked = true;
        return true;
    }
    if (wanted.type != FRESHET_NONE)
        return wanted.type == FRESHET_STRING &&
               name_normalize(wanted.as.string, &application->name);
    generate_name(application);
    return true;
}

/* Returns the code of its flaw, or NULL. */
static const char *read_login(Application *application, FreshetValue login) {
    Host *host = application->host;
    Failure *flaw = &application->flaw;
    FreshetValue args;
    application->transient = value_equal(value_find(login, "transient"), freshet_bool(true));
    if (!read_token(application, value_find(login, "token"), flaw)) return CODE_TOKEN;
    if (!read_name(application, login.type == FRESHET_STRUCT ? value_find(login, "name") : login)) {
        failure_set(flaw, TEXT_NAME_REFUSED);
        return CODE_NAME;
    }
    if (!read_secret(application, value_find(login, "secret"), flaw) ||
        !value_conform(&host->schema->game.join, value_find(login, "args"), &host->decoder.arena,
                       &args, flaw))
        return CODE_ARGS;
    value_assign(&application->args, args);
    return NULL;
}

void admission_apply(Connection *connection, FreshetValue login) {
    Host *host = connection->host;
    const Zone *zone = host->options.zone;
    Application *application = NEW(Application);
    *application = (Application){.host = host, .name_stride = 1, .began_at = host->now};
    application->flaw_code = read_login(application, login);
    settle(connection, application,
           (zone && zone->on_login(application, login)) || consider(connection, application));
}
