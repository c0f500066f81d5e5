#include "support/program/signals.h"

#include <signal.h>
#include <stddef.h>
#include <stdint.h>

static volatile sig_atomic_t stop_count, reload_requested;
static int stops_taken;

static void request_stop(int signal_number) {
    (void)signal_number;
    if (stop_count < SIG_ATOMIC_MAX) stop_count++;
}

void signals_catch(void) {
    struct sigaction stop = {.sa_handler = request_stop, .sa_flags = SA_RESTART};
    sigfillset(&stop.sa_mask); /* One signal must not interrupt the counting of another. */
    stop_count = stops_taken = 0;
    sigaction(SIGINT, &stop, NULL);
    sigaction(SIGTERM, &stop, NULL);
    sigaction(SIGPIPE, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = SIG_IGN}, NULL);
}

bool signals_stop_requested(void) {
    return stop_count > 0;
}

int signals_stop_count(void) {
    return stop_count - stops_taken;
}

bool signals_take_repeated_stop(void) {
    if (signals_stop_count() < 2) return false;
    stops_taken++;
    return true;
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
