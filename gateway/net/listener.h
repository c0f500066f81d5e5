/* The TCP port. */
#pragma once

#include "support/address.h"

#include <uv.h>

enum {
    UNSENT_BYTES_MAX = 4096 /* With more in the kernel, a socket does not count as writable. */
};

typedef struct Listener {
    void (*on_accept)(void *context, int fd, Ip from); /* Takes the socket over. */
    void *context;
    Address address; /* With the real port. */
    int fd;
    uv_poll_t readable;
    uv_timer_t rest;
} Listener;

/* Binds, and needs no loop yet. */
bool listener_open(Listener *listener, Address address, Failure *failure);
void listener_start(Listener *listener, uv_loop_t *loop);

/* The listener's memory must last until the loop has ended. */
void listener_stop(Listener *listener);
