/* Zeroed memory for what many connections outgrow or give up at about the same time. Nothing would
 * then fit the holes that they leave in the heap, and in a crowd those came to as much as the
 * tables. A large block therefore has pages of its own, which go back to the system with it. */
#pragma once

#include <stddef.h>

void *block_allocate(size_t size_bytes) __attribute__((returns_nonnull));
void block_free(void *block); /* Takes NULL. */
