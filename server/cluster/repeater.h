/* A thread that runs one function at an interval, and at once when it is woken. */
#pragma once

#include "support/clock.h"
#include "support/failure.h"

typedef struct Repeater Repeater;

Repeater *repeater_start(void (*run)(void *context), void *context, Micros interval,
                         Failure *failure);
void repeater_wake(Repeater *repeater);

/* Waits for a run that is under way. Takes NULL. */
void repeater_stop(Repeater *repeater);
