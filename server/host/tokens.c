#include "server/host/tokens.h"

#include "protocol/values/json.h"
#include "protocol/values/value.h"

#include <errno.h>
#include <jwt.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <stdio.h>
#include <string.h>

enum {
    KEY_FILE_BYTES_MAX = 16384,
    SHARED_KEY_BYTES_MIN = 32,
    CLOCK_SKEW_SECONDS = 5 /* A token is used at once, and its issuer's clock may be ahead. */
};

static jwt_alg_t chosen_algorithm(const TokenOptions *options) {
    return options->algorithm ? jwt_str_alg(options->algorithm) : JWT_ALG_HS256;
}

bool token_options_check(const TokenOptions *options, Failure *failure) {
    if (!options->key_path && (options->required || options->algorithm || options->audience))
        return fail(failure, "--require-token, --jwt-algorithm and --jwt-audience need --jwt-key");
    jwt_alg_t algorithm = chosen_algorithm(options);
    return (algorithm >= JWT_ALG_HS256 && algorithm <= JWT_ALG_ES512) ||
           fail(failure, "--jwt-algorithm is HS, RS or ES, followed by 256, 384 or 512");
}

static bool read_key(const char *path, Buffer *key, Failure *failure) {
    FILE *file = fopen(path, "rb");
    if (!file) return fail(failure, "%s", strerror(errno));
    key->size = fread(buffer_extend(key, KEY_FILE_BYTES_MAX + 1), 1, KEY_FILE_BYTES_MAX + 1, file);
    bool ok = !ferror(file) || fail(failure, "%s", strerror(errno));
    fclose(file);
    return ok && (key->size <= KEY_FILE_BYTES_MAX || fail(failure, "too large for a key"));
}

static bool settle_shared_key(Buffer *key, Failure *failure) {
    while (key->size && (key->data[key->size - 1] == '\n' || key->data[key->size - 1] == '\r'))
        key->size--;
    /* An editor's invisible mark would become part of the key, and no token would match. */
    const char *text = buffer_text(key);
    bool is_utf16 = !strncmp(text, "\xFF\xFE", 2);
    if (is_utf16 || byte_order_mark_bytes(buffer_bytes(key)))
        return fail(failure, "starts with a byte order mark; save it as UTF-8 without one");
    /* Anyone who knew a public key could sign with it as a shared one. */
    if (strstr(text, "-----BEGIN"))
        return fail(failure, "a PEM key needs --jwt-algorithm, such as RS256 or ES256");
    return key->size >= SHARED_KEY_BYTES_MIN ||
           fail(failure, "a shared key needs %d bytes at least", SHARED_KEY_BYTES_MIN);
}

static bool check_public_key(const Buffer *key, const char *type, Failure *failure) {
    BIO *pem = BIO_new_mem_buf(key->data, (int)key->size);
    EVP_PKEY *parsed = PEM_read_bio_PUBKEY(pem, NULL, NULL, "");
    bool fits = parsed && EVP_PKEY_is_a(parsed, type);
    EVP_PKEY_free(parsed);
    BIO_free(pem);
    ERR_clear_error();
    return fits || fail(failure, "not an %s public key in PEM", type);
}

static bool settle_key(TokenRules *rules, Failure *failure) {
    if (rules->algorithm <= JWT_ALG_HS512) return settle_shared_key(&rules->key, failure);
    return check_public_key(&rules->key, rules->algorithm <= JWT_ALG_RS512 ? "RSA" : "EC", failure);
}

bool token_rules_load(TokenRules *rules, const TokenOptions *options, const char *game_id,
                      Failure *failure) {
    *rules = (TokenRules){.algorithm = chosen_algorithm(options),
                          .audience = options->audience ? options->audience : game_id};
    if (!token_options_check(options, failure)) return false;
    return !options->key_path ||
           (read_key(options->key_path, &rules->key, failure) && settle_key(rules, failure)) ||
           fail_within(failure, options->key_path);
}

void token_rules_free(TokenRules *rules) {
    if (rules->key.data) OPENSSL_cleanse(rules->key.data, rules->key.size);
    buffer_free(&rules->key);
}

/* libjwt uses whichever algorithm the token names, so that is checked before it gets the key. */
static bool check_algorithm(const TokenRules *rules, const char *token, Failure *failure) {
    jwt_t *unverified;
    if (jwt_decode(&unverified, token, NULL, 0)) return fail(failure, "The token is malformed");
    const char *named = jwt_get_header(unverified, "alg"); /* jwt_get_alg needs a key. */
    bool matches = named && !strcmp(named, jwt_alg_str(rules->algorithm));
    jwt_free(unverified);
    return matches ||
           fail(failure, "The token is not signed with %s", jwt_alg_str(rules->algorithm));
}

static bool read_signed_claims(const TokenRules *rules, const char *token, Arena *arena,
                               FreshetValue *claims, Failure *failure) {
    jwt_t *verified;
    int error = jwt_decode(&verified, token, rules->key.data, (int)rules->key.size);
    ERR_clear_error(); /* What libjwt leaves there would fail the next TLS call. */
    if (error) return fail(failure, "The token's signature is wrong");
    char *json = jwt_get_grants_json(verified, NULL);
    bool ok = json && json_read(text_bytes(json), arena, claims, failure);
    free(json);
    jwt_free(verified);
    return ok || fail(failure, "The token is malformed");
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
    if (!is_date(expiry)) return fail(failure, "The token has no expiry");
    if (now_seconds >= value_number(expiry)) return fail(failure, "The token has expired");
    if (start.name && (!is_date(start) || now_seconds + CLOCK_SKEW_SECONDS < value_number(start)))
        return fail(failure, "The token is not valid yet");
    if (!names_audience(value_find(claims, "aud"), rules->audience))
        return fail(failure, "The token is meant for another audience");
    if (subject.type != FRESHET_STRING || !subject.length ||
        subject.length > TOKEN_SUBJECT_BYTES_MAX)
        return fail(failure, "The token needs a subject of 1 to %d bytes", TOKEN_SUBJECT_BYTES_MAX);
    return true;
}

bool token_verify(const TokenRules *rules, FreshetValue token, Micros wall_time, Arena *arena,
                  FreshetValue *claims, Failure *failure) {
    if (!rules->key.size) return fail(failure, "This server takes no tokens");
    if (token.type != FRESHET_STRING || token.length > TOKEN_BYTES_MAX)
        return fail(failure, "A token is a string of %d bytes at most", TOKEN_BYTES_MAX);
    return check_algorithm(rules, token.as.string, failure) &&
           read_signed_claims(rules, token.as.string, arena, claims, failure) &&
           check_claims(rules, *claims, to_seconds(wall_time), failure);
}
