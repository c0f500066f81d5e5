#include "server/replication/block.h"

#include "support/memory.h"

#include <sys/mman.h>

enum {
    HEAP_BLOCK_BYTES_MAX = 3 * 1024
};

void *block_allocate(size_t size_bytes) {
    if (size_bytes <= HEAP_BLOCK_BYTES_MAX) return allocate(1, size_bytes);
    void *pages =
        mmap(NULL, size_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return checked_memory(pages == MAP_FAILED ? NULL : pages);
}

void block_free(void *block, size_t size_bytes) {
    if (size_bytes <= HEAP_BLOCK_BYTES_MAX)
        free(block);
    else
        munmap(block, size_bytes);
}
