/* Memory that is given out piece by piece and taken back all at once. Zero is an empty arena. */
#pragma once

#include <stddef.h>

typedef struct Arena {
    struct ArenaBlock *newest;
} Arena;

void *arena_allocate(Arena *arena, size_t count, size_t item_bytes); /* Zeroed. */

/* Adds a NUL. */
char *arena_copy(Arena *arena, const void *bytes, size_t size_bytes);

/* Keeps the largest block, so an arena that is reused soon stops allocating. */
void arena_clear(Arena *arena);
void arena_free(Arena *arena);
