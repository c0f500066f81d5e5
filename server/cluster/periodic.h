/* A thread that runs one function at an interval, and at once when it is woken. */
#pragma once

#include "support/clock.h"
#include "support/failure.h"

typedef struct Periodic Periodic;

Periodic *periodic_start(void (*run)(void *context), void *context, Micros interval,
                         Failure *failure);
void periodic_wake(Periodic *periodic);

/* Waits for a run that is under way. Takes NULL. */
void periodic_stop(Periodic *periodic);
