#include "server/accounts/tokens.h"

#include "protocol/values/json.h"
#include "protocol/values/value.h"
#include "support/files.h"
#include "support/log.h"
#include "support/program/shared_state.h"

#include <jose/b64.h>
#include <jose/jws.h>
#include <openssl/crypto.h>
#include <openssl/err.h>
#include <string.h>

#define TEXT_MALFORMED "The token is malformed"

enum {
    CLOCK_SKEW_SECONDS = 5 /* A token is used at once, and its issuer's clock may be ahead. */
};

void token_add_flags(Flags *flags, TokenOptions *options) {
    const Flag own[] = {
        {"jwt-key", "FILE", "a key set, PEM or shared key for login tokens, read again on SIGHUP",
         .text = &options->key_path},
        {"jwt-algorithm", "NAME", "the only one that tokens may use (the key's; HS256 if shared)",
         .text = &options->algorithm},
        {"jwt-audience", "TEXT", "what a token's aud must be (the game's id)",
         .text = &options->audience},
        {"jwt-issuer", "TEXT", "what a token's iss must be (anything)", .text = &options->issuer},
        {"require-token", NULL, "admit no guests and no watchers", .on = &options->required},
    };
    for (size_t i = 0; i < COUNT_OF(own); i++) ARRAY_PUSH(*flags, own[i]);
}

bool token_options_check(const TokenOptions *options, Failure *failure) {
    if (!options->key_path &&
        (options->required || options->algorithm || options->audience || options->issuer))
        return fail(failure, "--require-token, --jwt-algorithm, --jwt-audience and --jwt-issuer "
                             "need --jwt-key");
    return !options->algorithm || token_algorithm_is_known(options->algorithm) ||
           fail(failure, "--jwt-algorithm is HS, RS, PS or ES, followed by 256, 384 or 512");
}

static bool read_keys(TokenRules *rules, Failure *failure) {
    const TokenOptions *options = &rules->options;
    Buffer file = {0};
    TokenKeys keys = {0};
    private_file_mark(options->key_path);
    bool ok = file_read(options->key_path, &file, failure) &&
              (token_keys_parse(&keys, buffer_bytes(&file), options->algorithm, failure) ||
               fail_within(failure, options->key_path));
    /* Almost any text passes for a shared key, even what a failed download has left. */
    if (ok && keys.is_plain && rules->keys.list.count && !rules->keys.is_plain)
        ok = fail(failure, "%s holds no key set or PEM any more", options->key_path);
    if (file.data) OPENSSL_cleanse(file.data, file.size);
    buffer_free(&file);
    token_keys_free(ok ? &rules->keys : &keys);
    if (ok) rules->keys = keys;
    return ok;
}

bool token_rules_load(TokenRules *rules, const TokenOptions *options, const char *game_id,
                      Failure *failure) {
    *rules = (TokenRules){.options = *options};
    if (!options->audience) rules->options.audience = game_id;
    return token_options_check(options, failure) &&
           (!options->key_path || read_keys(rules, failure));
}

void token_rules_reload(TokenRules *rules) {
    Failure failure;
    if (!rules->options.key_path) return;
    if (read_keys(rules, &failure))
        log_info("reloaded the keys for tokens");
    else
        log_warn("keeping the old keys for tokens: %s", failure.text);
}

/* From the compact form, HEADER.CLAIMS.SIGNATURE, to the one that libjose takes. */
static json_t *split(const char *token) {
    const char *first = strchr(token, '.'), *second = first ? strchr(first + 1, '.') : NULL;
    if (!second || token[strspn(token, JOSE_B64_MAP ".")] || strchr(second + 1, '.')) return NULL;
    return json_pack("{ss%ss%ss}", "protected", token, (size_t)(first - token), "payload",
                     first + 1, (size_t)(second - first - 1), "signature", second + 1);
}

static bool read_part(const json_t *jws, const char *part, Arena *arena, FreshetValue *object,
                      Failure *failure) {
    uint8_t json[TOKEN_BYTES_MAX];
    size_t size = jose_b64_dec(json_object_get(jws, part), json, sizeof json);
    return (size != SIZE_MAX && json_read((Bytes){json, size}, arena, object, failure) &&
            object->type == FRESHET_STRUCT) ||
           fail(failure, TEXT_MALFORMED);
}

/* RFC 7515 has a reader refuse any critical extension that it does not know, and we know none. */
static bool check_header(FreshetValue header, Failure *failure) {
    if (value_find(header, "alg").type != FRESHET_STRING) return fail(failure, TEXT_MALFORMED);
    return !value_find(header, "crit").name ||
           fail(failure, "The token has a critical extension (crit) that is not supported");
}

static bool check_signature(const TokenKeys *keys, const json_t *jws, FreshetValue header,
                            Failure *failure) {
    FreshetValue id = value_find(header, "kid"), algorithm = value_find(header, "alg");
    const TokenKey *named = NULL;
    bool is_tried = false, is_signed = false;
    for (size_t i = 0; !is_signed && i < keys->list.count; i++) {
        const TokenKey *key = &keys->list.items[i];
        if (id.name && key->id && !value_equal(id, freshet_string(key->id))) continue;
        if (!named) named = key;
        if (!value_equal(algorithm, freshet_string(key->algorithm))) continue;
        is_tried = true;
        is_signed = jose_jws_ver(NULL, jws, NULL, key->jwk, false);
    }
    ERR_clear_error(); /* What libjose leaves there would fail the next TLS call. */
    if (!named) return fail(failure, "The token's key (kid) is not one that this server has");
    if (!is_tried) return fail(failure, "The token is not signed with %s", named->algorithm);
    return is_signed || fail(failure, "The token's signature is wrong");
}

static bool is_date(FreshetValue value) {
    return value.type == FRESHET_INT || value.type == FRESHET_NUMBER;
}

static bool names_audience(FreshetValue given, const char *audience) {
    for (size_t i = 0; given.type == FRESHET_LIST && i < given.length; i++)
        if (value_equal(given.as.items[i], freshet_string(audience))) return true;
    return value_equal(given, freshet_string(audience));
}

static bool check_claims(const TokenRules *rules, FreshetValue claims, double now_seconds,
                         Failure *failure) {
    FreshetValue expiry = value_find(claims, "exp"), start = value_find(claims, "nbf");
    FreshetValue subject = value_find(claims, "sub");
    const char *issuer = rules->options.issuer;
    if (!is_date(expiry)) return fail(failure, "The token has no expiry");
    if (now_seconds >= value_number(expiry)) return fail(failure, "The token has expired");
    if (start.name && (!is_date(start) || now_seconds + CLOCK_SKEW_SECONDS < value_number(start)))
        return fail(failure, "The token is not valid yet");
    if (!names_audience(value_find(claims, "aud"), rules->options.audience))
        return fail(failure, "The token is meant for another audience");
    if (issuer && !value_equal(value_find(claims, "iss"), freshet_string(issuer)))
        return fail(failure, "The token is from another issuer");
    if (subject.type != FRESHET_STRING || !subject.length ||
        subject.length > TOKEN_SUBJECT_BYTES_MAX)
        return fail(failure, "The token needs a subject of 1 to %d bytes", TOKEN_SUBJECT_BYTES_MAX);
    return true;
}

bool token_verify(const TokenRules *rules, FreshetValue token, Micros wall_time, Arena *arena,
                  FreshetValue *claims, Failure *failure) {
    if (!rules->keys.list.count) return fail(failure, "This server takes no tokens");
    if (token.type != FRESHET_STRING || token.length > TOKEN_BYTES_MAX)
        return fail(failure, "A token is a string of %d bytes at most", TOKEN_BYTES_MAX);
    FreshetValue header;
    json_auto_t *jws = split(token.as.string);
    if (!jws) return fail(failure, TEXT_MALFORMED);
    return read_part(jws, "protected", arena, &header, failure) && check_header(header, failure) &&
           check_signature(&rules->keys, jws, header, failure) &&
           read_part(jws, "payload", arena, claims, failure) &&
           check_claims(rules, *claims, to_seconds(wall_time), failure);
}
