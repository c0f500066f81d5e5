#include "server/cluster/periodic.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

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
    periodic->is_running = thread_start(&periodic->thread, repeat, periodic, failure);
    for (int end = 0; !periodic->is_running && end < 2; end++) close(periodic->pipe[end]);
    return periodic->is_running;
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
