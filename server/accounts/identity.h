/* What a login has shown about who it is. An admitted login hands it on to its player. */
#pragma once

#include "server/accounts/claims.h"

enum {
    SECRET_BYTES_MAX = 128,
    SECRET_HASH_BYTES = 32
};

/* Zero is someone who has shown nothing. */
struct Identity {
    struct Player *player; /* NULL while the login is pending. */
    Name name;             /* Empty until one is generated. */
    NameKey key;           /* Empty until the identity is listed under its name. */
    Account account;       /* Empty until it is known. */

    bool has_secret;
    uint8_t secret_hash[SECRET_HASH_BYTES];
    FreshetValue token; /* What a verified token says, or none. */
    Arena token_arena;

    Claims claims;    /* To its name. */
    bool leases_name; /* `claims` is current, and no other instance can change it. */
    bool has_claim;   /* Or it makes one when the game accepts the player. */
    Micros renew_at;
};

void identity_destroy(Identity *identity); /* Takes NULL. */

static inline bool identity_has_token(const Identity *identity) {
    return identity->token.type != FRESHET_NONE;
}

/* The name goes into the hash, so that a stolen database does not show who shares a secret. */
void identity_set_secret(Identity *identity, const char *name, Bytes secret);
bool identity_knows_secret(const Identity *identity, Bytes secret_hash);

/* Empty for the holder of a token, and for a guest without a secret. */
Bytes identity_guest_secret_hash(const Identity *identity);

/* What tells one person's logins from another's, for a zone that has not seen the secret or the
 * token. It is empty for a guest without a secret, whom nobody can prove to be. */
typedef struct LoginProof {
    char text[sizeof(Account)];
} LoginProof;

LoginProof identity_proof(const Identity *identity);
bool identity_has_proof(const Identity *identity, const char *proof);
