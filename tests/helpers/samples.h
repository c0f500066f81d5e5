/* Random values that fit a field, with its limits drawn often. */
#pragma once

#include "support/arena.h"
#include "support/random.h"

#include <freshet/schema.h>

/* The field must have its defaults filled in. The result has not been conformed. */
FreshetValue sample_value(Random *random, const FreshetField *field, Arena *arena);

/* The value that takes the most bits. */
FreshetValue largest_value(const FreshetField *field, Arena *arena);
