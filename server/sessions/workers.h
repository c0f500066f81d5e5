/* Threads that wait until they are given one job, each do their part of it, and wait again. */
#pragma once

#include "support/failure.h"

#include <stddef.h>

typedef struct Workers Workers;

/* The caller's own thread is the first of `count`, so 1 starts none. */
Workers *workers_start(size_t count, Failure *failure);

/* Calls `run` once on each thread, with that thread's index, and returns when all have. The parts
 * see all that the caller wrote before, and the caller then sees all that they wrote. */
void workers_run(Workers *workers, void (*run)(void *context, size_t index), void *context);

void workers_stop(Workers *workers); /* Takes NULL. */
