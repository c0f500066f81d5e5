/* Login tokens: JWTs that the game's own backend has signed. */
#pragma once

#include "support/arena.h"
#include "support/buffer.h"
#include "support/clock.h"
#include "support/failure.h"

#include <freshet/value.h>

enum {
    TOKEN_BYTES_MAX = 8192,
    TOKEN_SUBJECT_BYTES_MAX = 128
};

typedef struct TokenOptions {
    const char *key_path;  /* Without it, every token is refused. */
    const char *algorithm; /* (HS256) */
    const char *audience;  /* (the game's id) */
    bool required;
} TokenOptions;

typedef struct TokenRules {
    Buffer key;
    int algorithm;
    const char *audience;
} TokenRules;

/* For a wrong combination of flags. */
bool token_options_check(const TokenOptions *options, Failure *failure);

bool token_rules_load(TokenRules *rules, const TokenOptions *options, const char *game_id,
                      Failure *failure);
void token_rules_free(TokenRules *rules);

/* On success, `*claims` is a struct in `arena` whose "sub" is a string of a fitting length. The
 * failure is for the player. */
bool token_verify(const TokenRules *rules, FreshetValue token, Micros wall_time, Arena *arena,
                  FreshetValue *claims, Failure *failure);
