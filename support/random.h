#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A repeatable source (SplitMix64). Any seed will do: `Random random = {seed}`. Not for secrets. */
typedef struct Random {
    uint64_t state;
} Random;

uint64_t random_next(Random *random);
double random_unit(Random *random);                    /* In [0, 1). */
uint32_t random_below(Random *random, uint32_t limit); /* In [0, limit). */
double random_between(Random *random, double low, double high);
double random_exponential(Random *random, double mean);
bool random_chance(Random *random, double probability);

/* From the operating system; 256 bytes at most. */
void random_secret(void *bytes, size_t size_bytes);
