#include "server/replication/block.h"

#include "support/memory.h"

#include <stdalign.h>
#include <sys/mman.h>

enum {
    HEAP_BLOCK_BYTES_MAX = 3 * 1024
};

typedef struct Header {
    alignas(max_align_t) size_t mapped_bytes; /* 0 in the heap. */
} Header;

/* The system limits the number of mappings, so the heap also takes what it refuses. */
void *block_allocate(size_t size_bytes) {
    size_t whole_bytes = sizeof(Header) + size_bytes;
    Header *header =
        size_bytes <= HEAP_BLOCK_BYTES_MAX
            ? MAP_FAILED
            : mmap(NULL, whole_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (header == MAP_FAILED)
        header = allocate(1, whole_bytes);
    else
        header->mapped_bytes = whole_bytes;
    return header + 1;
}

void block_free(void *block) {
    if (!block) return;
    Header *header = (Header *)block - 1;
    if (header->mapped_bytes)
        munmap(header, header->mapped_bytes);
    else
        free(header);
}
