/* What a login has shown about who it is. */
#pragma once

#include "server/host/names.h"
#include "server/host/tokens.h"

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
} Identity;

/* The prefixes keep a guest from ever naming a token's account. */
typedef struct Account {
    char text[sizeof "guest:" + MAX(sizeof(Name), TOKEN_SUBJECT_BYTES_MAX)];
} Account;

Account account_of_guest(const char *name);
Account account_of(const Identity *identity, const char *name);

static inline bool identity_has_token(const Identity *identity) {
    return identity->claims.type != FRESHET_NONE;
}

/* The name goes into the hash, so that a stolen database does not show who shares a secret. */
void identity_set_secret(Identity *identity, const char *name, Bytes secret);
bool identity_knows_secret(const Identity *identity, Bytes secret_hash);

/* Whether `given` shows that it is the same person as `known`, of the same account. */
bool identity_proves(const Identity *given, const Identity *known);

/* Leaves `from` empty. */
void identity_move(Identity *to, Identity *from);
void identity_free(Identity *identity);
