/* A login token: once as it is, and once as the claims of one that is properly signed. */
#include "tests/fuzz/fuzz.h"

#include "protocol/values/text.h"
#include "protocol/values/value.h"
#include "server/host/tokens.h"

#include <assert.h>
#include <jwt.h>
#include <stdlib.h>

static uint8_t key[] = "a key that is only for fuzzing..";

static bool verify(const char *token, Arena *arena) {
    const TokenRules rules = {{.data = key, .size = sizeof key}, JWT_ALG_HS256, "game"};
    FreshetValue claims;
    Failure failure;
    bool valid =
        token_verify(&rules, freshet_string(token), SECONDS(1000), arena, &claims, &failure);
    assert(valid ? value_find(claims, "sub").type == FRESHET_STRING
                 : text_is_valid(text_bytes(failure.text)));
    return valid;
}

/* NULL unless `claims` is a JSON object. */
static char *sign(const char *claims) {
    jwt_t *jwt = NULL;
    bool ready = !jwt_new(&jwt) && !jwt_add_grants_json(jwt, claims) &&
                 !jwt_set_alg(jwt, JWT_ALG_HS256, key, sizeof key);
    char *token = ready ? jwt_encode_str(jwt) : NULL;
    jwt_free(jwt);
    return token;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Arena arena = {0};
    const char *text = arena_copy(&arena, data, size);
    bool forged = verify(text, &arena);
    assert(!forged);

    char *token = sign(text);
    if (token) verify(token, &arena);
    free(token);
    arena_free(&arena);
    return 0;
}
