#include "gateway/net/tunnel.h"

#include "gateway/net/listener.h"
#include "support/buffer.h"
#include "support/memory.h"

#include <errno.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    RECORD_BYTES = SSL3_RT_MAX_PLAIN_LENGTH
};

typedef struct End {
    uv_poll_t poll;
    int fd;
    int events;
    Buffer unwritten;
} End;

struct Tunnel {
    TunnelOptions options;
    SSL *ssl;
    End tcp, plain;
    size_t unchecked_bytes; /* Written since the TCP socket last said that it had room. */
    bool awaits_room;
    bool expects_plain; /* The holder has written to the pair since it was last read to its end. */
    int closed_ends;
};

static void on_end_closed(uv_handle_t *handle) {
    Tunnel *tunnel = handle->data;
    if (++tunnel->closed_ends == 2) free(tunnel);
}

static void close_end(End *end) {
    uv_close((uv_handle_t *)&end->poll, on_end_closed);
    close(end->fd);
    buffer_free(&end->unwritten);
}

void tunnel_close(Tunnel *tunnel) {
    /* Closing with bytes unread is a reset, and the other side would miss a last close frame. */
    uint8_t unread[RECORD_BYTES];
    shutdown(tunnel->plain.fd, SHUT_RDWR);
    while (read(tunnel->plain.fd, unread, sizeof unread) > 0) continue;
    SSL_free(tunnel->ssl);
    close_end(&tunnel->tcp);
    close_end(&tunnel->plain);
    tunnel->options.on_closed(tunnel->options.owner);
}

/* One that is left would be blamed on the next user of OpenSSL. Looking is cheaper than clearing.
 */
static void forget_errors(void) {
    if (ERR_peek_error()) ERR_clear_error();
}

static bool can_try_again(Tunnel *tunnel, int result) {
    int error = SSL_get_error(tunnel->ssl, result);
    tunnel->awaits_room |= error == SSL_ERROR_WANT_WRITE;
    return error == SSL_ERROR_WANT_READ || error == SSL_ERROR_WANT_WRITE;
}

/* Returns how many bytes need not be kept. A side that has closed wants none of them. */
static size_t write_plain(const Tunnel *tunnel, Bytes bytes) {
    ssize_t written = send(tunnel->plain.fd, bytes.data, bytes.size, MSG_NOSIGNAL);
    if (written >= 0) return (size_t)written;
    return errno == EAGAIN ? 0 : bytes.size;
}

/* A write fails as soon as the other side has reset the connection, but its close frame may still
 * be unread. */
static void pass_last_records(Tunnel *tunnel) {
    uint8_t record[RECORD_BYTES];
    for (bool fits = !tunnel->plain.unwritten.size; fits;) {
        int size = SSL_read(tunnel->ssl, record, sizeof record);
        fits = size > 0 && write_plain(tunnel, (Bytes){record, (size_t)size}) == (size_t)size;
    }
}

/* Both directions return false when the tunnel has ended. */

static bool pass_inward(Tunnel *tunnel) {
    Buffer *unwritten = &tunnel->plain.unwritten;
    if (unwritten->size) {
        buffer_drop_front(unwritten, write_plain(tunnel, buffer_bytes(unwritten)));
        return true;
    }
    uint8_t record[RECORD_BYTES];
    forget_errors();
    int size = SSL_read(tunnel->ssl, record, sizeof record);
    if (size <= 0) return can_try_again(tunnel, size);
    size_t written = write_plain(tunnel, (Bytes){record, (size_t)size});
    if (written < (size_t)size) buffer_append(unwritten, record + written, (size_t)size - written);
    return true;
}

/* A write succeeds long after the socket has ceased to count as writable. */
static void check_room(Tunnel *tunnel, size_t written_bytes) {
    tunnel->unchecked_bytes += written_bytes;
    if (tunnel->unchecked_bytes < UNSENT_BYTES_MAX) return;
    tunnel->unchecked_bytes = 0;
    tunnel->awaits_room = !poll(&(struct pollfd){.fd = tunnel->tcp.fd, .events = POLLOUT}, 1, 0);
}

/* What the socket does not take is kept, since OpenSSL must be given the same bytes again. */
static bool write_record(Tunnel *tunnel, Bytes bytes) {
    Buffer *unwritten = &tunnel->tcp.unwritten;
    forget_errors();
    int written = SSL_write(tunnel->ssl, bytes.data, (int)bytes.size);
    if (written <= 0) {
        if (!unwritten->size) buffer_append(unwritten, bytes.data, bytes.size);
        return can_try_again(tunnel, written);
    }
    unwritten->size = 0;
    check_room(tunnel, bytes.size);
    return true;
}

static bool pass_outward(Tunnel *tunnel) {
    if (tunnel->awaits_room || !SSL_is_init_finished(tunnel->ssl)) return true;
    uint8_t record[RECORD_BYTES];
    Bytes bytes = buffer_bytes(&tunnel->tcp.unwritten);
    if (!bytes.size) {
        ssize_t size = read(tunnel->plain.fd, record, sizeof record);
        if (size < 0 && errno == EAGAIN) return true;
        if (size <= 0) {
            SSL_shutdown(tunnel->ssl);
            return false;
        }
        bytes = (Bytes){record, (size_t)size};
        tunnel->expects_plain = bytes.size == sizeof record;
    }
    if (write_record(tunnel, bytes)) return true;
    pass_last_records(tunnel);
    return false;
}

static void on_ready(uv_poll_t *handle, int status, int events);

static void watch(End *end, int events) {
    if (events != end->events) uv_poll_start(&end->poll, events, on_ready);
    end->events = events;
}

static void watch_both(Tunnel *tunnel) {
    bool is_backed_up = tunnel->plain.unwritten.size;
    bool can_send = !tunnel->awaits_room && SSL_is_init_finished(tunnel->ssl);
    watch(&tunnel->tcp,
          (is_backed_up ? UV_DISCONNECT : UV_READABLE) | (tunnel->awaits_room ? UV_WRITABLE : 0));
    watch(&tunnel->plain, (can_send ? UV_READABLE : 0) | (is_backed_up ? UV_WRITABLE : 0));
}

static bool serve_tcp(Tunnel *tunnel, int events) {
    if (events & UV_DISCONNECT) return false;
    if (!(events & UV_WRITABLE)) return pass_inward(tunnel);
    tunnel->awaits_room = false;
    /* A handshake goes on in a read, even when it waited to write. */
    bool must_read = events & UV_READABLE || !SSL_is_init_finished(tunnel->ssl);
    return (!must_read || pass_inward(tunnel)) && pass_outward(tunnel);
}

static bool serve_plain(Tunnel *tunnel, int events) {
    return (!(events & UV_WRITABLE) || pass_inward(tunnel)) &&
           (!(events & UV_READABLE) || pass_outward(tunnel));
}

/* libuv stops watching a socket that has an error, though there may be bytes left to read. */
static void on_ready(uv_poll_t *handle, int status, int events) {
    Tunnel *tunnel = handle->data;
    End *end = handle == &tunnel->tcp.poll ? &tunnel->tcp : &tunnel->plain;
    if (status < 0) {
        events = end->events;
        end->events = 0;
    }
    if (end == &tunnel->tcp ? serve_tcp(tunnel, events) : serve_plain(tunnel, events))
        watch_both(tunnel);
    else
        tunnel_close(tunnel);
    forget_errors();
}

void tunnel_expect(Tunnel *tunnel) {
    tunnel->expects_plain = true;
}

/* After a failure the socket's own error ends the tunnel, in a turn of its own. */
bool tunnel_write(Tunnel *tunnel, Bytes bytes) {
    if (tunnel->expects_plain || tunnel->awaits_room || tunnel->tcp.unwritten.size) return false;
    if (!write_record(tunnel, bytes)) tunnel->awaits_room = true;
    watch_both(tunnel);
    forget_errors();
    return true;
}

static void open_end(Tunnel *tunnel, End *end, int fd) {
    end->fd = fd;
    uv_poll_init_socket(tunnel->options.loop, &end->poll, fd);
    end->poll.data = tunnel;
}

Tunnel *tunnel_open(const TunnelOptions *options, int *plain_fd) {
    int pair[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0, pair) < 0) return NULL;
    /* What waits in the pair can no longer be replaced by newer state. */
    setsockopt(pair[1], SOL_SOCKET, SO_SNDBUF, &(int){2 * UNSENT_BYTES_MAX}, sizeof(int));
    Tunnel *tunnel = NEW(Tunnel);
    tunnel->options = *options;
    tunnel->ssl = SSL_new(options->context);
    if (!tunnel->ssl || !SSL_set_fd(tunnel->ssl, options->tcp_fd)) abort();
    SSL_set_accept_state(tunnel->ssl);
    open_end(tunnel, &tunnel->tcp, options->tcp_fd);
    open_end(tunnel, &tunnel->plain, pair[0]);
    watch_both(tunnel);
    *plain_fd = pair[1];
    return tunnel;
}
