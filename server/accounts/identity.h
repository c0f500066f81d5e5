/* What a login has shown about who it is. */
#pragma once

#include "server/accounts/claims.h"

enum {
    SECRET_BYTES_MAX = 128,
    SECRET_HASH_BYTES = 32
};

/* Zero is someone who has shown nothing. */
typedef struct Identity {
    bool has_secret;
    uint8_t secret_hash[SECRET_HASH_BYTES];
    FreshetValue claims; /* Of a token, or none. */
    Arena arena;
    NameHold hold;
} Identity;

Account account_of(const Identity *identity, const char *name);

static inline bool identity_has_token(const Identity *identity) {
    return identity->claims.type != FRESHET_NONE;
}

/* The name goes into the hash, so that a stolen database does not show who shares a secret. */
void identity_set_secret(Identity *identity, const char *name, Bytes secret);
bool identity_knows_secret(const Identity *identity, Bytes secret_hash);

/* What tells one person's logins from another's, for a zone that has not seen the secret or the
 * token. It is empty for a guest without a secret, whom nobody can prove to be. */
typedef struct LoginProof {
    char text[sizeof(Account)];
} LoginProof;

LoginProof identity_proof(const Identity *identity);
bool identity_has_proof(const Identity *identity, const char *proof);

/* Leaves `from` empty. */
void identity_move(Identity *to, Identity *from);
void identity_free(Identity *identity);
