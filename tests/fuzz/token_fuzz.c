/* A login token as it is; then the header, and the claims, of one that is properly signed; then a
 * file of keys. */
#include "tests/fuzz/fuzz.h"

#include "protocol/values/text.h"
#include "protocol/values/value.h"
#include "server/accounts/tokens.h"

#include <assert.h>
#include <jose/b64.h>
#include <openssl/hmac.h>
#include <string.h>

#define KEY "a key that is only for fuzzing.."

static bool verify(const char *token, Arena *arena) {
    static TokenRules rules = {.options.audience = "game"};
    FreshetValue claims;
    Failure failure;
    if (!rules.keys.list.count) token_keys_parse(&rules.keys, text_bytes(KEY), NULL, &failure);
    bool valid =
        token_verify(&rules, freshet_string(token), SECONDS(1000), arena, &claims, &failure);
    assert(valid ? value_find(claims, "sub").type == FRESHET_STRING
                 : text_is_valid(text_bytes(failure.text)));
    return valid;
}

static void append_part(Buffer *token, Bytes part) {
    size_t size = jose_b64_enc_buf(part.data, part.size, NULL, 0);
    if (token->size) buffer_append_text(token, ".");
    if (size) jose_b64_enc_buf(part.data, part.size, buffer_extend(token, size), size);
}

static void verify_signed(const char *header, const char *claims, Arena *arena) {
    Buffer token = {0};
    uint8_t signature[32];
    append_part(&token, text_bytes(header));
    append_part(&token, text_bytes(claims));
    HMAC(EVP_sha256(), KEY, strlen(KEY), token.data, token.size, signature, NULL);
    append_part(&token, (Bytes){signature, sizeof signature});
    verify(buffer_text(&token), arena);
    buffer_free(&token);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    const char *text = arena_copy(&arena, data, size);
    bool forged = verify(text, &arena);
    assert(!forged);
    verify_signed(text, "{\"sub\":\"7\",\"aud\":\"game\",\"exp\":2000}", &arena);
    verify_signed("{\"alg\":\"HS256\"}", text, &arena);
    arena_free(&arena);

    TokenKeys keys;
    bool has_keys = token_keys_parse(&keys, (Bytes){data, size}, NULL, &(Failure){0});
    assert(!has_keys || keys.list.count);
    token_keys_free(&keys);
    return 0;
}
