#include "protocol/transport/enet/pool.h"

#include "protocol/bounds.h"
#include "support/memory.h"

#include <malloc.h>

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size_bytes) ((void)0)
#define ASAN_UNPOISON_MEMORY_REGION(start, size_bytes) ((void)0)
#endif

enum {
    STEP_BYTES = 64,
    STEPS_MAX = DATAGRAM_BYTES_MAX / STEP_BYTES + 1,
    KEPT_BYTES_MAX = 256 * 1024 /* Of each size. */
};

typedef struct Block {
    struct Block *next;
} Block;

typedef struct Shelf {
    Block *first;
    size_t size_bytes;
} Shelf;

struct Pool {
    Shelf shelves[STEPS_MAX + 1]; /* By the steps that a block holds. */
};

Pool *pool_create(void) {
    return allocate_aligned(sizeof(Pool));
}

void pool_destroy(Pool *pool) {
    for (size_t steps = 1; pool && steps <= STEPS_MAX; steps++)
        while (pool->shelves[steps].first) free(pool_take(pool, steps * STEP_BYTES));
    free(pool);
}

void *pool_take(Pool *pool, size_t size_bytes) {
    size_t steps = (size_bytes + STEP_BYTES - 1) / STEP_BYTES;
    if (steps > STEPS_MAX || !pool->shelves[steps].first) return allocate(steps, STEP_BYTES);
    Shelf *shelf = &pool->shelves[steps];
    Block *block = shelf->first;
    shelf->first = block->next;
    shelf->size_bytes -= steps * STEP_BYTES;
    ASAN_UNPOISON_MEMORY_REGION(block, size_bytes);
    return block;
}

void pool_give(Pool *pool, void *block) {
    size_t steps = malloc_usable_size(block) / STEP_BYTES;
    if (!pool || !steps || steps > STEPS_MAX || pool->shelves[steps].size_bytes >= KEPT_BYTES_MAX) {
        free(block);
        return;
    }
    Shelf *shelf = &pool->shelves[steps];
    *(Block *)block = (Block){shelf->first};
    shelf->first = block;
    shelf->size_bytes += steps * STEP_BYTES;
    ASAN_POISON_MEMORY_REGION(shelf->first + 1, steps * STEP_BYTES - sizeof(Block));
}
