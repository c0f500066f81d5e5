#include "server/accounts/accounts.h"

#include "protocol/message.h"
#include "protocol/values/conform.h"
#include "protocol/values/value.h"

#include <openssl/crypto.h>

static bool read_token(PendingLogin *login, FreshetValue token) {
    const TokenRules *rules = &login->accounts->token_rules;
    Identity *identity = login->identity;
    if (token.type == FRESHET_NONE)
        return !rules->options.required || fail(&login->reason, "This server requires a token");
    if (!token_verify(rules, token, accounts_wall_time(login->accounts), &identity->token_arena,
                      &identity->token, &login->reason))
        return false;
    identity->account = account_of_token(value_find(identity->token, "sub").as.string);
    return true;
}

static bool read_token_name(PendingLogin *login) {
    FreshetValue given = value_find(login->identity->token, "name");
    if (given.type != FRESHET_STRING || !name_normalize(given.as.string, &login->identity->name))
        return false;
    login->name_source = NAME_FROM_TOKEN;
    return true;
}

static bool read_name(PendingLogin *login, FreshetValue wanted) {
    Name name;
    bool is_valid = wanted.type == FRESHET_STRING
                        ? name_parse(wanted.as.string, &name, &login->reason)
                        : fail(&login->reason, TEXT_NAME_INVALID);
    if (is_valid) login->wanted_name = name;
    if (read_token_name(login)) return true;
    login->identity->name = login->wanted_name;
    login->name_source = is_valid ? NAME_CHOSEN : NAME_GENERATED;
    return is_valid || wanted.type == FRESHET_NONE;
}

static bool read_secret(PendingLogin *login, FreshetValue secret) {
    if (secret.type == FRESHET_NONE) return true;
    if (secret.type != FRESHET_STRING || secret.length > SECRET_BYTES_MAX)
        return fail(&login->reason, "A secret is a string of %d bytes at most", SECRET_BYTES_MAX);
    memcpy(login->secret, secret.as.string, secret.length);
    return true;
}

static bool read_args(PendingLogin *login, FreshetValue given) {
    Arena arena = {0};
    FreshetValue args;
    bool ok = value_conform(login->accounts->join_args, given, &arena, &args, &login->reason);
    if (ok) value_assign(&login->args, args);
    arena_free(&arena);
    return ok;
}

PendingLogin *pending_login_read(Accounts *accounts, void *session, Ip ip, FreshetValue message) {
    PendingLogin *login = NEW(PendingLogin);
    *login = (PendingLogin){.accounts = accounts,
                            .session = session,
                            .ip = ip,
                            .began_at = *accounts->now,
                            .identity = NEW(Identity),
                            .name_stride = 1};
    login->transient = value_equal(value_find(message, "transient"), freshet_bool(true));
    FreshetValue name = message.type == FRESHET_STRUCT ? value_find(message, "name") : message;
    if (!read_token(login, value_find(message, "token")))
        login->code = CODE_TOKEN;
    else if (!read_name(login, name))
        login->code = CODE_NAME;
    else if (!read_secret(login, value_find(message, "secret")) ||
             !read_args(login, value_find(message, "args")))
        login->code = CODE_ARGS;
    return login;
}

void pending_login_destroy(PendingLogin *login) {
    if (login->state != LOGIN_ADMITTED) {
        claims_drop_name(login->accounts, login->identity);
        identity_destroy(login->identity);
    }
    OPENSSL_cleanse(login->secret, sizeof login->secret);
    value_release(&login->args);
    transfer_state_free(&login->transfer);
    free(login);
}

bool pending_login_is_saved(const PendingLogin *login) {
    const Identity *identity = login->identity;
    return login->accounts->is_durable && !login->transfer.is_unsaved &&
           (identity_has_token(identity) ||
            (identity->has_secret && login->name_source == NAME_CHOSEN));
}
