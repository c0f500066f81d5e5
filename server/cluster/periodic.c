#include "server/cluster/periodic.h"

#include "server/store/thread.h"
#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* It waits on a pipe, since not every system can time a condition by the monotonic clock. */
struct Periodic {
    void (*run)(void *context);
    void *context;
    Micros interval;
    pthread_t thread;
    int pipe[2];
    atomic_bool woken, stopping;
};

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

static void destroy(Periodic *periodic) {
    close(periodic->pipe[0]);
    close(periodic->pipe[1]);
    free(periodic);
}

Periodic *periodic_start(void (*run)(void *context), void *context, Micros interval,
                         Failure *failure) {
    Periodic *periodic = NEW(Periodic);
    *periodic = (Periodic){.run = run, .context = context, .interval = interval};
    if (pipe(periodic->pipe)) {
        failure_set(failure, "cannot make a pipe: %s", strerror(errno));
        free(periodic);
        return NULL;
    }
    for (int end = 0; end < 2; end++) fcntl(periodic->pipe[end], F_SETFD, FD_CLOEXEC);
    if (thread_start(&periodic->thread, repeat, periodic, failure)) return periodic;
    destroy(periodic);
    return NULL;
}

/* The pipe holds one byte at most, so this never blocks. */
void periodic_wake(Periodic *periodic) {
    if (!atomic_exchange(&periodic->woken, true) && write(periodic->pipe[1], "", 1) != 1)
        periodic->woken = false;
}

void periodic_stop(Periodic *periodic) {
    if (!periodic) return;
    periodic->stopping = true;
    periodic_wake(periodic);
    pthread_join(periodic->thread, NULL);
    destroy(periodic);
}
