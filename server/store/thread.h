/* Threads that take no signal, so that signals keep waking the main loop. */
#pragma once

#include "support/clock.h"
#include "support/failure.h"

#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

/* A thread that runs one function at an interval, and at once when it is woken. It waits on a pipe,
 * since not every system can time a condition by the monotonic clock. */
typedef struct Periodic {
    void (*run)(void *context);
    void *context;
    Micros interval;
    pthread_t thread;
    int pipe[2];
    atomic_bool woken, stopping;
    bool is_running;
} Periodic;

bool periodic_start(Periodic *periodic, void (*run)(void *context), void *context, Micros interval,
                    Failure *failure);
void periodic_wake(Periodic *periodic);

/* Waits for a run that is under way. Takes one that is zero. */
void periodic_stop(Periodic *periodic);

/* Put these around a library's call that starts threads of its own, which inherit the mask. */
sigset_t thread_block_signals(void);
void thread_restore_signals(const sigset_t *before);
