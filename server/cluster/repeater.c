#include "server/cluster/repeater.h"

#include "server/store/thread.h"
#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdatomic.h>
#include <string.h>
#include <unistd.h>

/* It waits on a pipe, since not every system can time a condition by the monotonic clock. */
struct Repeater {
    void (*run)(void *context);
    void *context;
    Micros interval;
    pthread_t thread;
    int pipe[2];
    atomic_bool woken, stopping;
};

static void *repeat(void *argument) {
    Repeater *repeater = argument;
    for (Micros due_at = clock_now() + repeater->interval;;) {
        struct pollfd bell = {.fd = repeater->pipe[0], .events = POLLIN};
        char ring;
        if (poll(&bell, 1, clock_timeout_ms(due_at, clock_now())) > 0 &&
            read(bell.fd, &ring, 1) == 1)
            repeater->woken = false;
        if (repeater->stopping) return NULL;
        due_at = clock_now() + repeater->interval;
        repeater->run(repeater->context);
    }
}

static void destroy(Repeater *repeater) {
    close(repeater->pipe[0]);
    close(repeater->pipe[1]);
    free(repeater);
}

Repeater *repeater_start(void (*run)(void *context), void *context, Micros interval,
                         Failure *failure) {
    Repeater *repeater = NEW(Repeater);
    *repeater = (Repeater){.run = run, .context = context, .interval = interval};
    if (pipe(repeater->pipe)) {
        failure_set(failure, "cannot make a pipe: %s", strerror(errno));
        free(repeater);
        return NULL;
    }
    for (int end = 0; end < 2; end++) fcntl(repeater->pipe[end], F_SETFD, FD_CLOEXEC);
    if (thread_start(&repeater->thread, repeat, repeater, failure)) return repeater;
    destroy(repeater);
    return NULL;
}

/* The pipe holds one byte at most, so this never blocks. */
void repeater_wake(Repeater *repeater) {
    if (!atomic_exchange(&repeater->woken, true) && write(repeater->pipe[1], "", 1) != 1)
        repeater->woken = false;
}

void repeater_stop(Repeater *repeater) {
    if (!repeater) return;
    repeater->stopping = true;
    repeater_wake(repeater);
    pthread_join(repeater->thread, NULL);
    destroy(repeater);
}
