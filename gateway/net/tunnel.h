/* Turns a TLS connection into a plain socket. A connection starts in libmicrohttpd and may move on
 * to libwebsockets, and neither library can take a TLS session over from the other.
 *
 *     browser <- TCP, TLS -> tunnel <- socket pair -> libmicrohttpd or libwebsockets
 *
 * It holds one record at most in each direction, so a slow reader slows the writer down. */
#pragma once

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

/* Drops what is not yet sent. */
void tunnel_close(Tunnel *tunnel);
