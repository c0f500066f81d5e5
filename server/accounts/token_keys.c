#include "server/accounts/token_keys.h"

#include "protocol/values/text.h"

#include <jose/b64.h>
#include <jose/jwk.h>
#include <jose/openssl.h>
#include <openssl/err.h>
#include <openssl/pem.h>
#include <string.h>

#define BLANKS " \t\r\n"
#define PEM_START "-----BEGIN"
#define TEXT_KINDS "a public key must be RSA, P-256, P-384 or P-521"
#define TEXT_MARKED "starts with a byte order mark; save it as UTF-8 without one"

enum {
    KEYS_MAX = 64,
    SHARED_KEY_BYTES_MIN = 32,
    RSA_BITS_MIN = 2048,
    HMAC_BLOCK_BYTES_MAX = 128
};

typedef struct Algorithm {
    const char *name;
    const char *kind; /* Of key: a JWK's curve, or else its type. */
    const char *digest;
} Algorithm;

static const Algorithm ALGORITHMS[] = {
    {"HS256", "oct", "SHA256"},   {"HS384", "oct", "SHA384"},   {"HS512", "oct", "SHA512"},
    {"RS256", "RSA", "SHA256"},   {"RS384", "RSA", "SHA384"},   {"RS512", "RSA", "SHA512"},
    {"PS256", "RSA", "SHA256"},   {"PS384", "RSA", "SHA384"},   {"PS512", "RSA", "SHA512"},
    {"ES256", "P-256", "SHA256"}, {"ES384", "P-384", "SHA384"}, {"ES512", "P-521", "SHA512"}};

typedef struct Parser {
    TokenKeys *keys;
    const char *algorithm;
    size_t keys_seen;
    Failure unfit; /* Why the latest key was of no use. */
} Parser;

static const Algorithm *find_algorithm(const char *name) {
    for (size_t i = 0; i < COUNT_OF(ALGORITHMS); i++)
        if (!strcmp(ALGORITHMS[i].name, name)) return &ALGORITHMS[i];
    return NULL;
}

bool token_algorithm_is_known(const char *name) {
    return find_algorithm(name);
}

static bool is_known_kind(const char *kind) {
    for (size_t i = 0; i < COUNT_OF(ALGORITHMS); i++)
        if (!strcmp(ALGORITHMS[i].kind, kind)) return true;
    return false;
}

static const char *text_of(const json_t *object, const char *key) {
    return json_string_value(json_object_get(object, key));
}

static void keep(Parser *parser, json_t *jwk, const Algorithm *algorithm, const char *id) {
    ARRAY_PUSH(parser->keys->list,
               (TokenKey){json_incref(jwk), algorithm->name, id ? copy_string(id) : NULL});
}

/* libjose wants a key between its digest's size and 1,024 bytes. HMAC itself pads a short key with
 * zeros and hashes a long one, so doing that here changes no signature. */
static bool add_shared_key(Parser *parser, Bytes key, const Algorithm *algorithm, const char *id,
                           Failure *failure) {
    if (key.size < SHARED_KEY_BYTES_MIN)
        return fail(failure, "a shared key needs %d bytes at least", SHARED_KEY_BYTES_MIN);
    const EVP_MD *digest = EVP_get_digestbyname(algorithm->digest);
    size_t block_bytes = (size_t)EVP_MD_get_block_size(digest);
    uint8_t block[HMAC_BLOCK_BYTES_MAX] = {0};
    if (key.size > block_bytes)
        EVP_Digest(key.data, key.size, block, NULL, digest, NULL);
    else
        memcpy(block, key.data, key.size);
    json_auto_t *jwk = json_pack("{ssso}", "kty", "oct", "k", jose_b64_enc(block, block_bytes));
    OPENSSL_cleanse(block, sizeof block);
    keep(parser, jwk, algorithm, id);
    return true;
}

static bool add_shared_jwk(Parser *parser, json_t *jwk, const Algorithm *algorithm, const char *id,
                           Failure *failure) {
    const json_t *encoded = json_object_get(jwk, "k");
    size_t capacity = json_string_length(encoded) + 1;
    uint8_t *key = allocate(capacity, 1);
    size_t size = jose_b64_dec(encoded, key, capacity);
    bool ok = size == SIZE_MAX ? fail(failure, "a key is damaged")
                               : add_shared_key(parser, (Bytes){key, size}, algorithm, id, failure);
    OPENSSL_cleanse(key, capacity);
    free(key);
    return ok;
}

static bool add_public_jwk(Parser *parser, json_t *jwk, const Algorithm *algorithm, const char *id,
                           Failure *failure) {
    if (json_object_get(jwk, "d")) return fail(failure, "holds a private key; give the public one");
    EVP_PKEY *key = jose_openssl_jwk_to_EVP_PKEY(NULL, jwk);
    if (!key) return fail(failure, "a key is damaged");
    if (EVP_PKEY_is_a(key, "RSA") && EVP_PKEY_get_bits(key) < RSA_BITS_MIN)
        failure_set(&parser->unfit, "an RSA key needs %d bits at least", RSA_BITS_MIN);
    else
        keep(parser, jwk, algorithm, id);
    EVP_PKEY_free(key);
    return true;
}

/* Providers list keys for encryption and of other kinds as well, so those are passed over. */
static bool add_jwk(Parser *parser, json_t *jwk, const char *id, Failure *failure) {
    const char *type = text_of(jwk, "kty"), *curve = text_of(jwk, "crv");
    const char *own = text_of(jwk, "alg"), *kind = curve ? curve : type;
    if (!type) return fail(failure, "a key has no \"kty\"");
    if (++parser->keys_seen > KEYS_MAX) return fail(failure, "holds more than %d keys", KEYS_MAX);
    bool is_shared = !strcmp(kind, "oct");
    const char *wanted = parser->algorithm ? parser->algorithm : own;
    failure_set(&parser->unfit, "its %s key does not verify %s", kind, wanted ? wanted : "tokens");
    if (!is_known_kind(kind)) failure_set(&parser->unfit, TEXT_KINDS);
    if (!jose_jwk_prm(NULL, jwk, false, "verify") || (own && strcmp(own, wanted) != 0)) return true;
    for (const Algorithm *at = ALGORITHMS; at < ALGORITHMS + COUNT_OF(ALGORITHMS); at++) {
        if (strcmp(at->kind, kind) != 0 || (wanted && strcmp(at->name, wanted) != 0)) continue;
        if (!(is_shared ? add_shared_jwk : add_public_jwk)(parser, jwk, at, id, failure))
            return false;
    }
    return true;
}

/* The operator vouches for a certificate, so its dates and its issuer do not count. */
static EVP_PKEY *decode_public_key(const char *label, const uint8_t *der, long size,
                                   X509 **certificate) {
    if (!strcmp(label, PEM_STRING_PUBLIC)) return d2i_PUBKEY(NULL, &der, size);
    if (!strcmp(label, PEM_STRING_RSA_PUBLIC)) return d2i_PublicKey(EVP_PKEY_RSA, NULL, &der, size);
    if (!strcmp(label, PEM_STRING_X509)) *certificate = d2i_X509(NULL, &der, size);
    return *certificate ? X509_get_pubkey(*certificate) : NULL;
}

static bool add_public_key(Parser *parser, EVP_PKEY *key, const char *id, Failure *failure) {
    json_auto_t *jwk = jose_openssl_jwk_from_EVP_PKEY(NULL, key);
    return jwk ? add_jwk(parser, jwk, id, failure) : fail(failure, TEXT_KINDS);
}

/* In a chain, the authorities that follow the first certificate issue no tokens. */
static bool add_pem_block(Parser *parser, BIO *pem, X509 **previous, const char *id,
                          Failure *failure) {
    char *label, *headers;
    uint8_t *der;
    long size;
    if (!PEM_read_bio(pem, &label, &headers, &der, &size))
        return fail(failure, "the PEM is damaged or cut short");
    X509 *certificate = NULL;
    EVP_PKEY *key = decode_public_key(label, der, size, &certificate);
    bool is_authority = key && *previous && X509_verify(*previous, key) == 1;
    bool ok = key ? is_authority || add_public_key(parser, key, id, failure)
                  : fail(failure, "its %s is not a readable public key or certificate", label);
    X509_free(*previous);
    *previous = certificate;
    EVP_PKEY_free(key);
    OPENSSL_free(label);
    OPENSSL_free(headers);
    OPENSSL_clear_free(der, (size_t)size);
    return ok;
}

static bool add_pem(Parser *parser, const char *text, const char *id, Failure *failure) {
    X509 *previous = NULL;
    bool ok = true;
    for (; ok && (text = strstr(text, PEM_START)); text++) {
        BIO *pem = BIO_new_mem_buf(text, -1);
        ok = add_pem_block(parser, pem, &previous, id, failure);
        BIO_free(pem);
    }
    X509_free(previous);
    return ok;
}

static bool add_json(Parser *parser, json_t *root, Failure *failure) {
    json_t *set = json_object_get(root, "keys"), *item;
    if (json_object_get(root, "kty")) return add_jwk(parser, root, text_of(root, "kid"), failure);
    for (size_t i = 0; (item = json_array_get(set, i)); i++)
        if (!add_jwk(parser, item, text_of(item, "kid"), failure)) return false;
    if (set) return true;
    const char *id;
    json_object_foreach(root, id, item) {
        const char *pem = json_string_value(item);
        if (!pem || !strstr(pem, PEM_START))
            return fail(failure, "the JSON is no key set; a provider's is at its jwks_uri");
        if (!add_pem(parser, pem, id, failure)) return false;
    }
    return true;
}

static bool add_json_text(Parser *parser, const char *text, Failure *failure) {
    json_error_t error;
    json_auto_t *root = json_loads(text, JSON_REJECT_DUPLICATES, &error);
    return root ? add_json(parser, root, failure)
                : fail(failure, "the JSON is damaged or cut short, at line %d", error.line);
}

static Bytes without_last(Bytes text, const char *characters) {
    while (text.size && text.data[text.size - 1] && strchr(characters, text.data[text.size - 1]))
        text.size--;
    return text;
}

static bool add_plain_key(Parser *parser, Bytes file, Failure *failure) {
    const Algorithm *algorithm = find_algorithm(parser->algorithm ? parser->algorithm : "HS256");
    if (strcmp(algorithm->kind, "oct") != 0)
        return fail(failure, "%s needs a public key, a certificate or a key set", algorithm->name);
    /* An editor's invisible mark would become part of the key, and no token would match. */
    if (byte_order_mark_bytes(file)) return fail(failure, TEXT_MARKED);
    parser->keys->is_plain = true;
    /* Blanks at the end may be an editor's or the key's own, so both readings are good. */
    Bytes key = without_last(file, "\r\n"), trimmed = without_last(file, BLANKS);
    if (trimmed.size < key.size) add_shared_key(parser, trimmed, algorithm, NULL, failure);
    return add_shared_key(parser, key, algorithm, NULL, failure);
}

static EVP_PKEY *decode_der(Bytes der, X509 **certificate) {
    const char *const labels[] = {PEM_STRING_PUBLIC, PEM_STRING_RSA_PUBLIC, PEM_STRING_X509};
    EVP_PKEY *key = NULL;
    for (size_t i = 0; der.size && !key && i < COUNT_OF(labels); i++)
        key = decode_public_key(labels[i], der.data, (long)der.size, certificate);
    return key;
}

/* Providers also hand out DER, and PEM without its first and last lines. */
static bool add_unlabelled(Parser *parser, Bytes file, const char *text, Failure *failure) {
    Buffer base64 = {0};
    for (; *text; text++)
        if (!strchr(BLANKS, *text)) buffer_append(&base64, text, 1);
    uint8_t *der = allocate(base64.size + 1, 1);
    int size = EVP_DecodeBlock(der, (const uint8_t *)buffer_text(&base64), (int)base64.size);
    X509 *certificate = NULL;
    EVP_PKEY *key = decode_der(size > 0 ? (Bytes){der, (size_t)size} : file, &certificate);
    bool ok =
        key ? add_public_key(parser, key, NULL, failure) : add_plain_key(parser, file, failure);
    X509_free(certificate);
    EVP_PKEY_free(key);
    OPENSSL_cleanse(der, base64.size);
    free(der);
    OPENSSL_cleanse(base64.data, base64.size);
    buffer_free(&base64);
    return ok;
}

static const char *skip_blanks(const char *text) {
    return text + strspn(text, BLANKS);
}

/* Half of a key set, or the error page that a download left, is as public as a whole one. None of
 * them may be taken for a shared key. */
static bool add_file(Parser *parser, Bytes file, const char *text, Failure *failure) {
    if (!strncmp(text, "\xFF\xFE", 2) || !strncmp(text, "\xFE\xFF", 2))
        return fail(failure, TEXT_MARKED);
    text = skip_blanks(text + byte_order_mark_bytes(file));
    if (*text && strchr("{[", *text) && strchr("{\"}", *skip_blanks(text + 1)) &&
        text_is_valid(file))
        return add_json_text(parser, text, failure);
    if (strstr(text, PEM_START)) return add_pem(parser, text, NULL, failure);
    if (*text == '<' && strstr(text, "</")) return fail(failure, "holds a web page, and no key");
    if (strstr(text, "\"kty\"")) return fail(failure, "has other text around its JSON");
    if (strstr(text, "ssh-rsa ") || strstr(text, "ssh-ed25519 ") || strstr(text, "ecdsa-sha2-"))
        return fail(failure, "holds an SSH key; convert it with ssh-keygen -e -m PKCS8");
    return add_unlabelled(parser, file, text, failure);
}

bool token_keys_parse(TokenKeys *keys, Bytes file, const char *algorithm, Failure *failure) {
    Parser parser = {.keys = keys, .algorithm = algorithm, .unfit = {"holds no keys"}};
    Buffer text = {0};
    *keys = (TokenKeys){0};
    buffer_append(&text, file.data, file.size);
    buffer_mend_line_ends(&text);
    bool ok = add_file(&parser, file, buffer_text(&text), failure) &&
              (keys->list.count || fail(failure, "%s", parser.unfit.text));
    OPENSSL_cleanse(text.data, text.size);
    buffer_free(&text);
    ERR_clear_error(); /* What is left there would fail the next TLS call. */
    return ok;
}

void token_keys_free(TokenKeys *keys) {
    for (size_t i = 0; i < keys->list.count; i++) {
        json_decref(keys->list.items[i].jwk);
        free(keys->list.items[i].id);
    }
    free(keys->list.items);
    *keys = (TokenKeys){0};
}
