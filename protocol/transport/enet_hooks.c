/* Optional. On Linux, enet_overrides.c puts these in the place of ENet's own functions.
 *
 * They give ENet our clock and, in tests and the benchmark, a simulated network. They also keep one
 * failed send from cutting off every later peer in a flush. transport_open checks whether they took
 * effect, and real sockets work without them. A program's other ENet hosts get the usual behaviour.
 */
#include "protocol/transport/enet_hooks.h"

#include "protocol/transport/internal.h"

#include <assert.h>
#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/time.h>

static_assert(sizeof(ENetBuffer) == sizeof(struct iovec), "ENet's buffers are iovecs");

/* For other hosts, among them those of libfreshet-client, which sets the time before each use. */
static _Atomic enet_uint32 time_base_ms;

static enet_uint32 wall_clock_ms(void) {
    struct timeval now;
    gettimeofday(&now, NULL);
    return (enet_uint32)(now.tv_sec * 1000 + now.tv_usec / 1000);
}

void freshet_enet_time_set(enet_uint32 time_ms) {
    if (!running_transport) time_base_ms = wall_clock_ms() - time_ms;
}

enet_uint32 freshet_enet_time_get(void) {
    if (!running_transport) return wall_clock_ms() - time_base_ms;
    running_transport->hooked = true;
    return (enet_uint32)(running_transport->now / 1000);
}

static const DatagramIo *simulated_io(void) {
    return running_transport && running_transport->io.send ? &running_transport->io : NULL;
}

static int send_simulated(const DatagramIo *io, const ENetAddress *address,
                          const ENetBuffer *buffers, size_t count) {
    uint8_t datagram[ENET_PROTOCOL_MAXIMUM_MTU];
    size_t size_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        assert(size_bytes + buffers[i].dataLength <= sizeof datagram);
        memcpy(datagram + size_bytes, buffers[i].data, buffers[i].dataLength);
        size_bytes += buffers[i].dataLength;
    }
    io->send(io->context, (Address){address->host, address->port}, (Bytes){datagram, size_bytes});
    return (int)size_bytes;
}

typedef union Control {
    struct cmsghdr alignment;
    uint8_t bytes[CMSG_SPACE(sizeof(struct in_pktinfo))];
} Control;

/* ENet passes the address that is inside its peer, which tells us the slot. */
static void send_from_called_address(const ENetAddress *address, struct msghdr *header,
                                     Control *control) {
    const Transport *transport = running_transport;
    if (!transport || !transport->called_ips) return;
    size_t slot = ((uintptr_t)address - (uintptr_t)transport->host->peers) / sizeof(ENetPeer);
    if (slot >= transport->peers_max) return;
    header->msg_control = control;
    header->msg_controllen = sizeof *control;
    struct cmsghdr *message = CMSG_FIRSTHDR(header);
    struct in_pktinfo source = {.ipi_spec_dst.s_addr = transport->called_ips[slot]};
    *message = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof source), .cmsg_level = IPPROTO_IP, .cmsg_type = IP_PKTINFO};
    memcpy(CMSG_DATA(message), &source, sizeof source);
}

static uint32_t called_address(struct msghdr *header) {
    const struct cmsghdr *message = CMSG_FIRSTHDR(header);
    struct in_pktinfo destination = {0};
    if (message && message->cmsg_level == IPPROTO_IP && message->cmsg_type == IP_PKTINFO)
        memcpy(&destination, CMSG_DATA(message), sizeof destination);
    return destination.ipi_spec_dst.s_addr;
}

int freshet_enet_socket_send(ENetSocket socket, const ENetAddress *address,
                             const ENetBuffer *buffers, size_t count) {
    if (address && simulated_io()) return send_simulated(simulated_io(), address, buffers, count);
    struct sockaddr_in to = {.sin_family = AF_INET};
    struct msghdr header = {.msg_iov = (struct iovec *)buffers, .msg_iovlen = count};
    Control control = {0};
    if (address) {
        send_from_called_address(address, &header, &control);
        to.sin_addr.s_addr = address->host;
        to.sin_port = htons(address->port);
        header.msg_name = &to;
        header.msg_namelen = sizeof to;
    }
    ssize_t sent = sendmsg(socket, &header, MSG_NOSIGNAL);
    if (sent >= 0) return (int)sent;
    /* To one of our hosts, a datagram that cannot be sent is a datagram lost. */
    return running_transport || errno == EWOULDBLOCK ? 0 : -1;
}

static int receive_simulated(const DatagramIo *io, ENetAddress *address, ENetBuffer *buffer) {
    Address from;
    Bytes datagram;
    if (!io->receive(io->context, &from, &datagram)) return 0;
    if (!datagram.size || datagram.size > buffer->dataLength) return -1;
    memcpy(buffer->data, datagram.data, datagram.size);
    *address = (ENetAddress){from.ip, from.port};
    return (int)datagram.size;
}

int freshet_enet_socket_receive(ENetSocket socket, ENetAddress *address, ENetBuffer *buffers,
                                size_t count) {
    if (address && simulated_io()) return receive_simulated(simulated_io(), address, buffers);
    struct sockaddr_in from = {0};
    Control control;
    struct msghdr header = {.msg_control = &control,
                            .msg_controllen = sizeof control,
                            .msg_name = &from,
                            .msg_namelen = sizeof from,
                            .msg_iov = (struct iovec *)buffers,
                            .msg_iovlen = count};
    ssize_t received = recvmsg(socket, &header, MSG_NOSIGNAL);
    if (received < 0) return errno == EWOULDBLOCK ? 0 : -1;
    /* ENet would take an empty datagram for an empty socket. */
    if (header.msg_flags & MSG_TRUNC || (!received && running_transport)) return -1;
    if (running_transport) running_transport->called_ip = called_address(&header);
    if (address) *address = (ENetAddress){from.sin_addr.s_addr, ntohs(from.sin_port)};
    return (int)received;
}
