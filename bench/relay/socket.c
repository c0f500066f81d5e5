#include "bench/relay/socket.h"

#include "bench/link/link.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    TCP_RECEIVE_BUFFER_BYTES = 4096,
    UDP_RECEIVE_BUFFER_BYTES = 1 << 20
};

static struct sockaddr_in to_system(Address address) {
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons(address.port),
                                .sin_addr.s_addr = client_ip_to_v4(address.ip)};
}

static Address from_system(const struct sockaddr_in *address) {
    return (Address){client_ip_from_v4(address->sin_addr.s_addr), ntohs(address->sin_port)};
}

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
    struct sockaddr_in local = to_system(address);
    if (bind(fd, (struct sockaddr *)&local, sizeof local) < 0) return abandon(fd);
    return tcp && listen(fd, SOMAXCONN) < 0 ? abandon(fd) : fd;
}

int socket_accept(int listener, Address *from) {
    struct sockaddr_in remote = {0};
    int fd = accept(listener, (struct sockaddr *)&remote, &(socklen_t){sizeof remote});
    *from = from_system(&remote);
    return prepare(fd, true);
}

int socket_connect(Address address, bool tcp) {
    int fd = open_socket(tcp);
    if (fd < 0) return -1;
    struct sockaddr_in remote = to_system(address);
    bool started = !connect(fd, (struct sockaddr *)&remote, sizeof remote) || errno == EINPROGRESS;
    return started ? fd : abandon(fd);
}

Address socket_address(int fd) {
    struct sockaddr_in local = {0};
    getsockname(fd, (struct sockaddr *)&local, &(socklen_t){sizeof local});
    return from_system(&local);
}

ssize_t socket_receive_from(int fd, void *data, size_t capacity_bytes, Address *from) {
    struct sockaddr_in remote = {0};
    ssize_t size = recvfrom(fd, data, capacity_bytes, 0, (struct sockaddr *)&remote,
                            &(socklen_t){sizeof remote});
    *from = from_system(&remote);
    return size;
}

void socket_send_to(int fd, Bytes datagram, Address to) {
    struct sockaddr_in remote = to_system(to);
    sendto(fd, datagram.data, datagram.size, 0, (struct sockaddr *)&remote, sizeof remote);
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
