/* Stored values in fields that have changed since. */
#pragma once

#include "support/arena.h"

#include <freshet/schema.h>

/* The value of `field` that is nearest to one that an earlier version of the game saved.
 * Numbers are clamped, text and lists are cut, members go by name, and the rest becomes zero. It
 * may share memory with `saved`. */
FreshetValue value_refit(const FreshetField *field, FreshetValue saved, Arena *arena);

/* Whether `fitted` says all that `saved` does. A zero that is dropped says nothing. */
bool value_covers(FreshetValue fitted, FreshetValue saved);
