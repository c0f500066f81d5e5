#include "gateway/net/listener.h"

#include "support/log.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <string.h>
#include <unistd.h>

enum {
    ACCEPTS_PER_TURN_MAX = 64, /* A crowd at the door must not stall those inside. */
    REST_MS = 1000,
    UNSENT_BYTES_MAX = 4096,
    UNACKNOWLEDGED_MS_MAX = 100 * 1000,
};

static void set_option(int fd, int level, int name, int value) {
    setsockopt(fd, level, name, &value, sizeof value);
}

static void tune(int fd) {
    fcntl(fd, F_SETFL, O_NONBLOCK);
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    /* Or else the kernel takes megabytes from us, where newer state can no longer replace them. */
    set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, UNSENT_BYTES_MAX);
#ifdef TCP_USER_TIMEOUT
    /* A sleeping tab's kernel still acknowledges our pings. A machine that has gone does not. */
    set_option(fd, IPPROTO_TCP, TCP_USER_TIMEOUT, UNACKNOWLEDGED_MS_MAX);
#endif
}

bool listener_open(Listener *listener, Address address, Failure *failure) {
    struct sockaddr_in local = {
        .sin_family = AF_INET, .sin_port = htons(address.port), .sin_addr.s_addr = address.ip};
    int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (fd < 0) return fail(failure, "cannot open a TCP socket: %s", strerror(errno));
    set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    if (bind(fd, (struct sockaddr *)&local, sizeof local) < 0 || listen(fd, SOMAXCONN) < 0) {
        failure_set(failure, "cannot listen on TCP %s: %s", address_text(address).text,
                    strerror(errno));
        close(fd);
        return false;
    }
    getsockname(fd, (struct sockaddr *)&local, &(socklen_t){sizeof local});
    listener->address = (Address){address.ip, ntohs(local.sin_port)};
    listener->fd = fd;
    return true;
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
        int fd = accept(listener->fd, NULL, NULL);
        if (fd >= 0) {
            tune(fd);
            listener->on_accept(listener->context, fd);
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
