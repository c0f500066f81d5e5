#include "server/accounts/identity.h"

#include "protocol/values/text.h"
#include "protocol/values/value.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <stdlib.h>
#include <string.h>

Account account_of(const Identity *identity, const char *name) {
    FreshetValue subject = value_find(identity->claims, "sub");
    return subject.type == FRESHET_STRING ? account_of_token(subject.as.string)
                                          : account_of_guest(name);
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

LoginProof identity_proof(const Identity *identity) {
    LoginProof proof = {0};
    if (identity_has_token(identity))
        memcpy(proof.text, account_of(identity, "").text, sizeof proof.text);
    else if (identity->has_secret)
        hex_write((Bytes){identity->secret_hash, SECRET_HASH_BYTES}, proof.text);
    return proof;
}

bool identity_has_proof(const Identity *identity, const char *proof) {
    LoginProof own = identity_proof(identity);
    size_t length = strlen(own.text);
    return length && length == strlen(proof) && !CRYPTO_memcmp(own.text, proof, length);
}

void identity_move(Identity *to, Identity *from) {
    identity_free(to);
    *to = *from;
    *from = (Identity){0};
}

void identity_free(Identity *identity) {
    arena_free(&identity->arena);
    free(identity->hold.claims.items);
    identity->hold = (NameHold){0};
}
