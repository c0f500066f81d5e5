/* Turns a TLS connection into a plain socket. A connection starts in libmicrohttpd and may move on
 * to libwebsockets, and neither library can take a TLS session over from the other.
 *
 *     browser <- TCP, TLS -> tunnel <- socket pair -> libmicrohttpd or libwebsockets
 *
 * It holds one record at most in each direction, so a slow reader slows the writer down. */
#pragma once

#include "support/buffer.h"

#include <openssl/types.h>
#include <uv.h>

typedef struct Tunnel Tunnel;

typedef struct TunnelOptions {
    uv_loop_t *loop;
    SSL_CTX *context;
    int tcp_fd;
    void (*on_closed)(void *owner); /* The TCP socket is closed, and the tunnel is gone. */
    void *owner;
} TunnelOptions;

/* Takes the TCP socket over, and gives the plain one to the caller. When either ends, so does the
 * other. NULL if there are no descriptors left; the TCP socket is then still the caller's. */
Tunnel *tunnel_open(const TunnelOptions *options, int *plain_fd);

/* A short cut past the pair, which saves three system calls. False if anything is still on its way,
 * and the holder then writes to the plain socket. `bytes` must fit one record. */
bool tunnel_write(Tunnel *tunnel, Bytes bytes);

/* The holder writes something to the plain socket that the short cut must not overtake. */
void tunnel_expect(Tunnel *tunnel);

/* Drops what is not yet sent. */
void tunnel_close(Tunnel *tunnel);
