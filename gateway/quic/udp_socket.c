#include "gateway/quic/udp_socket.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    BUFFER_BYTES = 8 * 1024 * 1024 /* The system may grant less. */
};

typedef struct Control {
    _Alignas(struct cmsghdr) uint8_t bytes[CMSG_SPACE(sizeof(struct in6_pktinfo))];
} Control;

static void set_option(int fd, int level, int name, int value) {
    setsockopt(fd, level, name, &value, sizeof value);
}

static void tune(int fd, bool is_v4) {
    fcntl(fd, F_SETFL, O_NONBLOCK);
    fcntl(fd, F_SETFD, FD_CLOEXEC);
    set_option(fd, SOL_SOCKET, SO_RCVBUF, BUFFER_BYTES);
    set_option(fd, SOL_SOCKET, SO_SNDBUF, BUFFER_BYTES);
    if (is_v4) {
        set_option(fd, IPPROTO_IP, IP_PKTINFO, 1);
    } else {
        set_option(fd, IPPROTO_IPV6, IPV6_V6ONLY, 0);
        set_option(fd, IPPROTO_IPV6, IPV6_RECVPKTINFO, 1);
    }
}

bool udp_socket_open(UdpSocket *udp, Address address, Failure *failure) {
    SocketAddress local = address_to_socket(address);
    int fd = socket(local.any.sa_family, SOCK_DGRAM, 0);
    if (fd >= 0) tune(fd, ip_is_v4(address.ip));
    if (fd < 0 || bind(fd, &local.any, local.size_bytes) < 0) {
        failure_set(failure, "cannot listen on UDP %s: %s", address_text(address).text,
                    strerror(errno));
        if (fd >= 0) close(fd);
        return false;
    }
    getsockname(fd, &local.any, &local.size_bytes);
    *udp = (UdpSocket){fd, address_from_socket(&local)};
    return true;
}

static void read_destination(const struct cmsghdr *header, SocketAddress *local) {
    if (header->cmsg_level == IPPROTO_IP && header->cmsg_type == IP_PKTINFO) {
        struct in_pktinfo info;
        memcpy(&info, CMSG_DATA(header), sizeof info);
        local->v4.sin_addr = info.ipi_addr;
    } else if (header->cmsg_level == IPPROTO_IPV6 && header->cmsg_type == IPV6_PKTINFO) {
        struct in6_pktinfo info;
        memcpy(&info, CMSG_DATA(header), sizeof info);
        local->v6.sin6_addr = info.ipi6_addr;
    }
}

/* NOLINTNEXTLINE(readability-non-const-parameter): recvmsg writes to it. */
ssize_t udp_socket_receive(const UdpSocket *udp, uint8_t *bytes, size_t capacity, UdpPath *path) {
    *path = (UdpPath){.local = address_to_socket(udp->address)};
    Control control;
    struct msghdr message = {.msg_name = &path->remote.any,
                             .msg_namelen = sizeof path->remote.v6,
                             .msg_iov = &(struct iovec){bytes, capacity},
                             .msg_iovlen = 1,
                             .msg_control = &control,
                             .msg_controllen = sizeof control};
    ssize_t size = recvmsg(udp->fd, &message, 0);
    if (size < 0) return -1;
    path->remote.size_bytes = message.msg_namelen;
    const struct cmsghdr *header = CMSG_FIRSTHDR(&message);
    if (header) read_destination(header, &path->local);
    return size;
}

static void set_control(struct msghdr *message, int level, int type, const void *info,
                        size_t size_bytes) {
    struct cmsghdr *header = message->msg_control;
    *header =
        (struct cmsghdr){.cmsg_len = CMSG_LEN(size_bytes), .cmsg_level = level, .cmsg_type = type};
    memcpy(CMSG_DATA(header), info, size_bytes);
    message->msg_controllen = CMSG_SPACE(size_bytes);
}

void udp_socket_send(const UdpSocket *udp, Bytes datagram, const UdpPath *path) {
    Control control = {0};
    struct msghdr message = {.msg_name = (void *)&path->remote.any,
                             .msg_namelen = path->remote.size_bytes,
                             .msg_iov = &(struct iovec){(void *)datagram.data, datagram.size},
                             .msg_iovlen = 1,
                             .msg_control = &control};
    const struct in_pktinfo v4 = {.ipi_spec_dst = path->local.v4.sin_addr};
    const struct in6_pktinfo v6 = {.ipi6_addr = path->local.v6.sin6_addr};
    if (path->local.any.sa_family == AF_INET)
        set_control(&message, IPPROTO_IP, IP_PKTINFO, &v4, sizeof v4);
    else
        set_control(&message, IPPROTO_IPV6, IPV6_PKTINFO, &v6, sizeof v6);
    sendmsg(udp->fd, &message, 0);
}
