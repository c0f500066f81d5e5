/* Threads that take no signal, so that signals keep waking the main loop. */
#pragma once

#include "support/failure.h"

#include <pthread.h>
#include <signal.h>

bool thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument,
                  Failure *failure);

/* Put these around a library's call that starts threads of its own, which inherit the mask. */
sigset_t thread_block_signals(void);
void thread_restore_signals(const sigset_t *before);
