#include "support/arena.h"

#include "support/memory.h"
#include "support/numbers.h"

#include <stdalign.h>
#include <string.h>

enum {
    FIRST_BLOCK_BYTES = 256
};

typedef struct ArenaBlock {
    struct ArenaBlock *older;
    size_t used_bytes, capacity_bytes;
    alignas(max_align_t) unsigned char bytes[];
} ArenaBlock;

#ifdef FRESHET_FUZZING
/* ASan cannot see an overrun from one allocation into the next of the same block. */
void *arena_allocate(Arena *arena, size_t count, size_t item_bytes) {
    ArenaBlock *block = allocate(1, sizeof *block + count * item_bytes);
    block->older = arena->newest;
    arena->newest = block;
    return block->bytes;
}
#else
void *arena_allocate(Arena *arena, size_t count, size_t item_bytes) {
    size_t size_bytes = (count * item_bytes + alignof(max_align_t) - 1) & -alignof(max_align_t);
    ArenaBlock *block = arena->newest;
    if (!block || block->capacity_bytes - block->used_bytes < size_bytes) {
        size_t capacity_bytes =
            size_bytes + (block ? 2 * block->capacity_bytes : FIRST_BLOCK_BYTES);
        block = allocate(1, sizeof *block + capacity_bytes);
        block->older = arena->newest;
        block->capacity_bytes = capacity_bytes;
        arena->newest = block;
    }
    void *memory = block->bytes + block->used_bytes;
    block->used_bytes += size_bytes;
    return memset(memory, 0, size_bytes);
}
#endif

char *arena_copy(Arena *arena, const void *bytes, size_t size_bytes) {
    char *copy = arena_allocate(arena, size_bytes + 1, 1);
    if (size_bytes) memcpy(copy, bytes, size_bytes);
    return copy;
}

static void free_blocks(ArenaBlock *block) {
    while (block) {
        ArenaBlock *older = block->older;
        free(block);
        block = older;
    }
}

void arena_clear(Arena *arena) {
    if (!arena->newest) return;
    free_blocks(arena->newest->older);
    arena->newest->older = NULL;
    arena->newest->used_bytes = 0;
}

void arena_free(Arena *arena) {
    free_blocks(arena->newest);
    arena->newest = NULL;
}
