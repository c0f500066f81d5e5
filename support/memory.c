#include "support/memory.h"

#include "support/log.h"
#include "support/numbers.h"
#include "support/system.h"

#include <string.h>

static void *checked(void *memory) {
    if (memory) return memory;
    log_error("out of memory");
    abort();
}

void *allocate(size_t count, size_t item_bytes) {
    return checked(calloc(MAX(count, 1), MAX(item_bytes, 1)));
}

void *allocate_aligned(size_t size_bytes) {
    size_t whole_bytes = (size_bytes + CACHE_LINE_BYTES - 1) / CACHE_LINE_BYTES * CACHE_LINE_BYTES;
    return memset(checked(system_allocate_aligned(CACHE_LINE_BYTES, whole_bytes)), 0, whole_bytes);
}

char *copy_string(const char *string) {
    return checked(strdup(string));
}

void *grow_array(void *items, size_t *capacity, size_t needed, size_t item_bytes) {
    *capacity = MAX(MAX(needed, *capacity * 2), 4);
    return checked(realloc(items, *capacity * item_bytes));
}

/* Shrinking in place would leave a hole that is too small for the next burst. */
void *trim_array(void *items, size_t *capacity, size_t count, size_t usual, size_t item_bytes) {
    *capacity = 2 * MAX(count, usual);
    void *smaller = memcpy(allocate(*capacity, item_bytes), items, count * item_bytes);
    free(items);
    return smaller;
}
