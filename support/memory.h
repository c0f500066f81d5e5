/* Allocation that never returns NULL. Every size is bounded before it gets here, so running out
 * means that the machine is too small, and the process ends. */
#pragma once

#include <stdlib.h>

enum {
    CACHE_LINE_BYTES = 64
};

void *allocate(size_t count, size_t item_bytes) __attribute__((returns_nonnull)); /* Zeroed. */
void *allocate_aligned(size_t size_bytes) __attribute__((returns_nonnull));       /* Zeroed too. */
char *copy_string(const char *string) __attribute__((returns_nonnull));
void *grow_array(void *items, size_t *capacity, size_t needed, size_t item_bytes)
    __attribute__((returns_nonnull));

void *trim_array(void *items, size_t *capacity, size_t count, size_t usual, size_t item_bytes)
    __attribute__((returns_nonnull));

/* Asks for memory that will soon be read. Several misses at once cost little more than one. */
static inline void prefetch(const void *start, size_t size_bytes) {
    if (!start || !size_bytes) return;
    for (size_t at = 0; at < size_bytes; at += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + at);
    __builtin_prefetch((const char *)start + size_bytes - 1); /* It may start inside a line. */
    __asm__ volatile(""); /* GCC drops calls to a function that only prefetches. */
}

#define NEW(Type) ((Type *)allocate(1, sizeof(Type)))

/* A growable array whose zero is empty. Growing moves the items. */
#define ARRAY(Type)                                                                                \
    struct {                                                                                       \
        Type *items; /* NOLINT(bugprone-macro-parentheses): a type */                              \
        size_t count, capacity;                                                                    \
    }

#define ARRAY_RESERVE(array, needed)                                                               \
    ((array).items && (needed) <= (array).capacity                                                 \
         ? (void)0                                                                                 \
         : (void)((array).items = grow_array((array).items, &(array).capacity, (needed),           \
                                             sizeof(__typeof__(*(array).items)))))

#define ARRAY_PUSH(array, ...)                                                                     \
    (ARRAY_RESERVE(array, (array).count + 1), (array).items[(array).count] = (__VA_ARGS__),        \
     (void)(array).count++)

/* Gives back the room that a burst took, once it is far above both the count and `usual`. */
#define ARRAY_TRIM(array, usual)                                                                   \
    ((array).capacity / 4 <= (array).count || (array).capacity / 4 <= (usual)                      \
         ? (void)0                                                                                 \
         : (void)((array).items = trim_array((array).items, &(array).capacity, (array).count,      \
                                             (usual), sizeof(__typeof__(*(array).items)))))

/* The last item takes the place of the removed one. */
#define ARRAY_SWAP_REMOVE(array, index)                                                            \
    ((array).items[index] = (array).items[(array).count - 1], (void)(array).count--)
