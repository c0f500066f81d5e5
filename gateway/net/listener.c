#include "gateway/net/listener.h"

#include "support/address.h"
#include "support/log.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

enum {
    ACCEPTS_PER_TURN_MAX = 64, /* A burst of connections must not stall the players. */
    REST_MS = 1000,
    UNACKNOWLEDGED_MS_MAX = 100 * 1000,
};

static void set_option(int fd, int level, int name, int value) {
    setsockopt(fd, level, name, &value, sizeof value);
}

static void tune(int fd) {
    fcntl(fd, F_SETFL, O_NONBLOCK);
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    /* By default the kernel takes megabytes, and newer state cannot replace what it holds. */
    set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES_MAX);
#ifdef TCP_USER_TIMEOUT
    /* A sleeping tab's kernel still acknowledges our pings. A machine that has gone does not. */
    set_option(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, UNACKNOWLEDGED_MS_MAX);
#endif
}

bool listener_open(Listener *listener, Address address, Failure *failure) {
    listener->address = address;
    listener->fd = address_listen(&listener->address, SOMAXCONN);
    return listener->fd >= 0 || fail(failure, "cannot listen on TCP %s: %s",
                                     address_text(address).text, strerror(errno));
}

static void on_readable(uv_poll_t *readable, int status, int events);

static void on_rested(uv_timer_t *rest) {
    Listener *listener = rest->data;
    uv_poll_start(&listener->readable, UV_READABLE, on_readable);
}

static void on_readable(uv_poll_t *readable, int status, int events) {
    (void)status, (void)events;
    Listener *listener = readable->data;
    for (int accepts = 0; accepts < ACCEPTS_PER_TURN_MAX; accepts++) {
        SocketAddress from = {.size_bytes = sizeof from.v6};
        int fd = accept(listener->fd, &from.any, &from.size_bytes);
        if (fd >= 0) {
            tune(fd);
            listener->on_accept(listener->context, fd, address_from_socket(&from).ip);
            continue;
        }
        if (errno != EMFILE && errno != ENFILE && errno != ENOMEM) return;
        /* The port stays readable, and the loop would spin. */
        log_warn("cannot accept connections: %s", strerror(errno));
        uv_poll_stop(readable);
        uv_timer_start(&listener->rest, on_rested, REST_MS, 0);
        return;
    }
}

void listener_start(Listener *listener, uv_loop_t *loop) {
    uv_poll_init_socket(loop, &listener->readable, listener->fd); /* Makes it non-blocking. */
    uv_timer_init(loop, &listener->rest);
    listener->readable.data = listener->rest.data = listener;
    uv_poll_start(&listener->readable, UV_READABLE, on_readable);
}

void listener_stop(Listener *listener) {
    uv_close((uv_handle_t *)&listener->readable, NULL);
    uv_close((uv_handle_t *)&listener->rest, NULL);
    close(listener->fd);
}
