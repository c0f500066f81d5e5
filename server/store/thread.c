#include "server/store/thread.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

sigset_t thread_block_signals(void) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    return before;
}

void thread_restore_signals(const sigset_t *before) {
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

static void *repeat(void *argument) {
    Periodic *periodic = argument;
    for (Micros due_at = clock_now() + periodic->interval;;) {
        struct pollfd wake_up = {.fd = periodic->pipe[0], .events = POLLIN};
        char byte;
        if (poll(&wake_up, 1, clock_timeout_ms(due_at, clock_now())) > 0 &&
            read(wake_up.fd, &byte, 1) == 1)
            periodic->woken = false;
        if (periodic->stopping) return NULL;
        due_at = clock_now() + periodic->interval;
        periodic->run(periodic->context);
    }
}

bool periodic_start(Periodic *periodic, void (*run)(void *context), void *context, Micros interval,
                    Failure *failure) {
    *periodic = (Periodic){.run = run, .context = context, .interval = interval};
    if (pipe(periodic->pipe)) return fail(failure, "cannot make a pipe: %s", strerror(errno));
    for (int end = 0; end < 2; end++) fcntl(periodic->pipe[end], F_SETFD, FD_CLOEXEC);
    sigset_t before = thread_block_signals();
    int error = pthread_create(&periodic->thread, NULL, repeat, periodic);
    thread_restore_signals(&before);
    periodic->is_running = !error;
    for (int end = 0; error && end < 2; end++) close(periodic->pipe[end]);
    return !error || fail(failure, "cannot start a thread: %s", strerror(error));
}

/* The pipe holds one byte at most, so this never blocks. */
void periodic_wake(Periodic *periodic) {
    if (!atomic_exchange(&periodic->woken, true) && write(periodic->pipe[1], "", 1) != 1)
        periodic->woken = false;
}

void periodic_stop(Periodic *periodic) {
    if (!periodic->is_running) return;
    periodic->stopping = true;
    periodic_wake(periodic);
    pthread_join(periodic->thread, NULL);
    for (int end = 0; end < 2; end++) close(periodic->pipe[end]);
}
