/* Login tokens: JWTs that the game's backend or an identity provider has signed. */
#pragma once

#include "server/accounts/token_keys.h"
#include "support/arena.h"
#include "support/clock.h"
#include "support/program/flags.h"

#include <freshet/value.h>

enum {
    TOKEN_BYTES_MAX = 8192,
    TOKEN_SUBJECT_BYTES_MAX = 128
};

typedef struct TokenOptions {
    const char *key_path;  /* Without it, every token is refused. */
    const char *algorithm; /* (what the keys allow) */
    const char *audience;  /* (the game's id) */
    const char *issuer;    /* (any) */
    bool required;
} TokenOptions;

typedef struct TokenRules {
    TokenOptions options;
    TokenKeys keys;
} TokenRules;

void token_add_flags(Flags *flags, TokenOptions *options);

/* For a wrong combination of flags. */
bool token_options_check(const TokenOptions *options, Failure *failure);

bool token_rules_load(TokenRules *rules, const TokenOptions *options, const char *game_id,
                      Failure *failure);

/* Reads the key file again, and logs what came of it. After a failure the old keys stay. */
void token_rules_reload(TokenRules *rules);

/* On success, `*claims` is a struct in `arena` whose "sub" is a string of a fitting length. The
 * failure is for the player. */
bool token_verify(const TokenRules *rules, FreshetValue token, Micros wall_time, Arena *arena,
                  FreshetValue *claims, Failure *failure);
