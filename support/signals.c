#include "support/signals.h"

#include <signal.h>
#include <stddef.h>

static volatile sig_atomic_t stop_requested, reload_requested;

static void request_stop(int signal_number) {
    (void)signal_number;
    stop_requested = 1;
}

void signals_catch(void) {
    struct sigaction stop = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

bool signals_stop_requested(void) {
    return stop_requested;
}

static void request_reload(int signal_number) {
    (void)signal_number;
    reload_requested = 1;
}

void signals_catch_reload(void) {
    sigaction(SIGHUP, &(struct sigaction){.sa_handler = request_reload, .sa_flags = SA_RESTART},
              NULL);
}

bool signals_take_reload(void) {
    if (!reload_requested) return false;
    reload_requested = 0;
    return true;
}
