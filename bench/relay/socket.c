#include "bench/relay/socket.h"

#include "support/address.h"
#include "testkit/link/link.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    TCP_RECEIVE_BUFFER_BYTES = 4096,
    UDP_RECEIVE_BUFFER_BYTES = 1 << 20
};

static void set_option(int fd, int level, int name, int value) {
    setsockopt(fd, level, name, &value, sizeof value);
}

/* The only queue should be the link's: the kernel is to hide no TCP backlog, and drop no UDP. */
static int prepare(int fd, bool tcp) {
    if (fd < 0) return -1;
    fcntl(fd, F_SETFL, O_NONBLOCK);
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    set_option(fd, SOL_SOCKET, SO_RCVBUF,
               tcp ? TCP_RECEIVE_BUFFER_BYTES : UDP_RECEIVE_BUFFER_BYTES);
    if (!tcp) return fd;
    set_option(fd, IPPROTO_TCP, TCP_NODELAY, 1);
    set_option(fd, IPPROTO_TCP, TCP_NOTSENT_LOWAT, 1);
    /* Loopback's 64 KiB segments would make the other end size its own buffer in megabytes. */
    set_option(fd, IPPROTO_TCP, TCP_MAXSEG, LINK_SEGMENT_BYTES);
    return fd;
}

static int open_socket(bool tcp) {
    return prepare(socket(AF_INET, tcp ? SOCK_STREAM : SOCK_DGRAM, 0), tcp);
}

static int abandon(int fd) {
    int cause = errno;
    close(fd);
    errno = cause;
    return -1;
}

int socket_listen(Address address, bool tcp) {
    int fd = open_socket(tcp);
    if (fd < 0) return -1;
    /* For UDP this would let two relays share a port without a word. */
    if (tcp) set_option(fd, SOL_SOCKET, SO_REUSEADDR, 1);
    SocketAddress local = address_to_socket(address);
    if (bind(fd, &local.any, local.size_bytes) < 0) return abandon(fd);
    return tcp && listen(fd, SOMAXCONN) < 0 ? abandon(fd) : fd;
}

int socket_accept(int listener, Address *from) {
    SocketAddress remote = {.size_bytes = sizeof remote.v6};
    int fd = accept(listener, &remote.any, &remote.size_bytes);
    *from = address_from_socket(&remote);
    return prepare(fd, true);
}

int socket_connect(Address address, bool tcp) {
    int fd = open_socket(tcp);
    if (fd < 0) return -1;
    SocketAddress remote = address_to_socket(address);
    bool started = !connect(fd, &remote.any, remote.size_bytes) || errno == EINPROGRESS;
    return started ? fd : abandon(fd);
}

Address socket_address(int fd) {
    SocketAddress local = {.size_bytes = sizeof local.v6};
    getsockname(fd, &local.any, &local.size_bytes);
    return address_from_socket(&local);
}

ssize_t socket_receive_from(int fd, void *data, size_t capacity_bytes, Address *from) {
    SocketAddress remote = {.size_bytes = sizeof remote.v6};
    ssize_t size = recvfrom(fd, data, capacity_bytes, 0, &remote.any, &remote.size_bytes);
    *from = address_from_socket(&remote);
    return size;
}

void socket_send_to(int fd, Bytes datagram, Address to) {
    SocketAddress remote = address_to_socket(to);
    sendto(fd, datagram.data, datagram.size, 0, &remote.any, remote.size_bytes);
}

bool socket_would_block(void) {
    return errno == EAGAIN || errno == EINTR;
}

bool socket_is_flushed(int fd) {
    /* That is what writable means under a TCP_NOTSENT_LOWAT of 1. */
    return poll(&(struct pollfd){.fd = fd, .events = POLLOUT}, 1, 0) > 0;
}

void socket_reset_on_close(int fd) {
    setsockopt(fd, SOL_SOCKET, SO_LINGER, &(struct linger){.l_onoff = 1}, sizeof(struct linger));
}
