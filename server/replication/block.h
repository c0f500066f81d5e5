/* Zeroed memory for a table that grows by moving. In a crowd all views grow in step, so none would
 * fit the holes that the others leave in the heap, and those came to as much as the tables. A large
 * block therefore has pages of its own, which go back to the system with it. */
#pragma once

#include <stddef.h>

void *block_allocate(size_t size_bytes) __attribute__((returns_nonnull));
void block_free(void *block, size_t size_bytes);
