#include "server/accounts/identity.h"

#include "protocol/values/text.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <stdlib.h>
#include <string.h>

void identity_destroy(Identity *identity) {
    if (!identity) return;
    arena_free(&identity->token_arena);
    free(identity->claims.items);
    free(identity);
}

/* A secret is long and random, unlike a password, so a slow hash would add nothing. */
void identity_set_secret(Identity *identity, const char *name, Bytes secret) {
    if (!HMAC(EVP_sha256(), secret.data, (int)secret.size, (const uint8_t *)name, strlen(name),
              identity->secret_hash, NULL))
        abort(); /* Out of memory. */
    identity->has_secret = true;
}

bool identity_knows_secret(const Identity *identity, Bytes secret_hash) {
    return identity->has_secret && secret_hash.size == SECRET_HASH_BYTES &&
           !CRYPTO_memcmp(identity->secret_hash, secret_hash.data, SECRET_HASH_BYTES);
}

Bytes identity_guest_secret_hash(const Identity *identity) {
    bool has_one = identity->has_secret && !identity_has_token(identity);
    return (Bytes){identity->secret_hash, has_one ? SECRET_HASH_BYTES : 0};
}

LoginProof identity_proof(const Identity *identity) {
    LoginProof proof = {0};
    if (identity_has_token(identity))
        memcpy(proof.text, identity->account.text, sizeof proof.text);
    else
        hex_write(identity_guest_secret_hash(identity), proof.text);
    return proof;
}

bool identity_has_proof(const Identity *identity, const char *proof) {
    LoginProof own = identity_proof(identity);
    size_t length = strlen(own.text);
    return length && length == strlen(proof) && !CRYPTO_memcmp(own.text, proof, length);
}
