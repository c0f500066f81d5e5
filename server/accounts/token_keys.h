/* The keys that verify login tokens, from a file in any form that issuers hand them out in. */
#pragma once

#include "support/buffer.h"
#include "support/failure.h"
#include "support/memory.h"

struct json_t;

/* The key decides which algorithm a token may name, or a public key could pass for a shared one. */
typedef struct TokenKey {
    struct json_t *jwk;
    const char *algorithm; /* Such as "ES256". A key that serves several is listed for each. */
    char *id;              /* Its `kid`, or NULL. */
} TokenKey;

typedef struct TokenKeys {
    ARRAY(TokenKey) list;
    bool is_plain; /* The file's own bytes are a shared key. */
} TokenKeys;

bool token_algorithm_is_known(const char *name);

/* Takes a JSON Web Key or a set of them, a JSON map from ids to certificates, public keys and
 * certificates in PEM, DER or base64, or a shared key. With an `algorithm`, only that one is
 * allowed. Free the keys after a failure too. */
bool token_keys_parse(TokenKeys *keys, Bytes file, const char *algorithm, Failure *failure);
void token_keys_free(TokenKeys *keys);
