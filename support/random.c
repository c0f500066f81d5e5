#include "support/random.h"

#include "support/log.h"
#include "support/system.h"

#include <math.h>
#include <stdlib.h>

uint64_t random_next(Random *random) {
    uint64_t mixed = random->state += 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 30)) * 0xBF58476D1CE4E5B9U;
    mixed = (mixed ^ (mixed >> 27)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31);
}

double random_unit(Random *random) {
    return (double)(random_next(random) >> 11) * 0x1p-53;
}

uint32_t random_below(Random *random, uint32_t limit) {
    return (uint32_t)(((random_next(random) >> 32) * limit) >> 32);
}

double random_between(Random *random, double low, double high) {
    return low + (high - low) * random_unit(random);
}

double random_exponential(Random *random, double mean) {
    return -mean * log1p(-random_unit(random));
}

bool random_chance(Random *random, double probability) {
    return random_unit(random) < probability;
}

void random_secret(void *bytes, size_t size_bytes) {
    if (system_random(bytes, size_bytes)) return;
    log_error("the system has no source of random bytes");
    abort();
}
