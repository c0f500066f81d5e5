/* Reading a login: its token, its name, its secret and its arguments. */
#include "server/accounts/application.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"
#include "server/app/host.h"

#include <openssl/crypto.h>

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

static bool read_token_name(Application *application) {
    FreshetValue given = value_find(application->identity.claims, "name");
    if (given.type != FRESHET_STRING || !name_normalize(given.as.string, &application->name))
        return false;
    bool is_from_provider = application->host->token_rules.keys.form == KEYS_PUBLISHED;
    application->name_source = is_from_provider ? NAME_FROM_PROVIDER : NAME_FROM_TOKEN;
    return true;
}

static bool read_name(Application *application, FreshetValue wanted, Failure *failure) {
    Name name;
    bool is_valid = wanted.type == FRESHET_STRING ? name_parse(wanted.as.string, &name, failure)
                                                  : fail(failure, TEXT_NAME_INVALID);
    if (is_valid) application->wanted_name = name;
    if (read_token_name(application)) return true;
    application->name = application->wanted_name;
    application->name_source = is_valid ? NAME_CHOSEN : NAME_GENERATED;
    return is_valid || wanted.type == FRESHET_NONE;
}

/* Returns the code of its flaw, or NULL. */
static const char *read_login(Application *application, FreshetValue login) {
    Host *host = application->host;
    Failure *flaw = &application->flaw;
    FreshetValue args;
    application->transient = value_equal(value_find(login, "transient"), freshet_bool(true));
    if (!read_token(application, value_find(login, "token"), flaw)) return CODE_TOKEN;
    if (identity_has_token(&application->identity))
        application->account = account_of(&application->identity, "");
    FreshetValue name = login.type == FRESHET_STRUCT ? value_find(login, "name") : login;
    if (!read_name(application, name, flaw)) return CODE_NAME;
    if (!read_secret(application, value_find(login, "secret"), flaw) ||
        !value_conform(&host->schema->game.join, value_find(login, "args"), &host->decoder.arena,
                       &args, flaw))
        return CODE_ARGS;
    value_assign(&application->args, args);
    return NULL;
}

Application *application_read(Host *host, FreshetValue login) {
    Application *application = NEW(Application);
    *application = (Application){.host = host, .name_stride = 1, .began_at = host->now};
    application->flaw_code = read_login(application, login);
    return application;
}

void application_free(Application *application) {
    OPENSSL_cleanse(application->secret, sizeof application->secret);
    identity_free(&application->identity);
    value_release(&application->args);
    buffer_free(&application->record);
    queue_free(&application->early_commands);
    luggage_free(&application->luggage);
    free(application);
}
