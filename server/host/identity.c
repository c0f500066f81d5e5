#include "server/host/identity.h"

#include "protocol/values/value.h"

#include <openssl/crypto.h>
#include <openssl/hmac.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Account account_of_guest(const char *name) {
    Account account;
    snprintf(account.text, sizeof account.text, "guest:%s", name);
    return account;
}

Account account_of(const Identity *identity, const char *name) {
    FreshetValue subject = value_find(identity->claims, "sub");
    if (subject.type != FRESHET_STRING) return account_of_guest(name);
    Account account;
    snprintf(account.text, sizeof account.text, "token:%s", subject.as.string);
    return account;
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

bool identity_proves(const Identity *given, const Identity *known) {
    if (identity_has_token(known)) return identity_has_token(given);
    return known->has_secret &&
           identity_knows_secret(given, (Bytes){known->secret_hash, SECRET_HASH_BYTES});
}

void identity_move(Identity *to, Identity *from) {
    identity_free(to);
    *to = *from;
    *from = (Identity){0};
}

void identity_free(Identity *identity) {
    arena_free(&identity->arena);
}
