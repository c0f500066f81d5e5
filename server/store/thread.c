#include "server/store/thread.h"

#include <string.h>

sigset_t thread_block_signals(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    return before;
}

void thread_restore_signals(const sigset_t *before) {
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

bool thread_start(pthread_t *thread, void *(*run)(void *argument), void *argument,
                  Failure *failure) {
    sigset_t before = thread_block_signals();
    int error = pthread_create(thread, NULL, run, argument);
    thread_restore_signals(&before);
    return !error || fail(failure, "cannot start a thread: %s", strerror(error));
}
