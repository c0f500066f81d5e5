/* Optional. On Linux, enet_overrides.c puts these in the place of ENet's own functions.
 *
 * They give ENet our clock and, in tests and the benchmark, a simulated network. They batch socket
 * calls, and keep one failed send from cutting off every later peer in a flush. transport_open
 * checks whether they took effect, and real sockets work without them. A program's other ENet hosts
 * get the usual behaviour.
 */
#include "protocol/transport/enet_hooks.h"

#include "protocol/transport/batch.h"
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

static int send_simulated(const DatagramIo *io, const ENetAddress *address,
                          const ENetBuffer *buffers, size_t count) {
    uint8_t datagram[ENET_PROTOCOL_MAXIMUM_MTU];
    size_t size_bytes = 0;
    for (size_t i = 0; i < count; i++) {
        assert(size_bytes + buffers[i].dataLength <= sizeof datagram);
        memcpy(datagram + size_bytes, buffers[i].data, buffers[i].dataLength);
        size_bytes += buffers[i].dataLength;
    }
    io->send(io->context, (Address){client_ip_from_v4(address->host), address->port},
             (Bytes){datagram, size_bytes});
    return (int)size_bytes;
}

static void send_batch(Transport *transport) {
    batch_send(transport->batches, transport->host->socket);
}

static Batches *batches_of(Transport *transport) {
    if (!transport->batches) transport->batches = batches_create();
    transport->send_batch = send_batch;
    return transport->batches;
}

/* ENet passes the address that is inside its peer, which tells us the slot. */
static uint32_t called_ip_of(const Transport *transport, const ENetAddress *address) {
    if (transport->called_ips && address == &transport->host->receivedAddress)
        return transport->called_ip;
    size_t slot = ((uintptr_t)address - (uintptr_t)transport->slots) / sizeof(ENetPeer);
    return transport->called_ips && slot < transport->peers_max ? transport->called_ips[slot] : 0;
}

static int send_for_others(ENetSocket socket, const ENetAddress *address, const ENetBuffer *buffers,
                           size_t count) {
    struct sockaddr_in to = {.sin_family = AF_INET};
    struct msghdr header = {.msg_iov = (struct iovec *)buffers, .msg_iovlen = count};
    if (address) {
        to.sin_addr.s_addr = address->host;
        to.sin_port = htons(address->port);
        header.msg_name = &to;
        header.msg_namelen = sizeof to;
    }
    ssize_t sent = sendmsg(socket, &header, MSG_NOSIGNAL);
    return sent < 0 && errno == EWOULDBLOCK ? 0 : (int)sent;
}

int freshet_enet_socket_send(ENetSocket socket, const ENetAddress *address,
                             const ENetBuffer *buffers, size_t count) {
    Transport *transport = running_transport;
    if (!transport) return send_for_others(socket, address, buffers, count);
    if (transport->io.send) return send_simulated(&transport->io, address, buffers, count);
    return (int)batch_add(batches_of(transport), socket,
                          (Address){client_ip_from_v4(address->host), address->port},
                          called_ip_of(transport, address), (const struct iovec *)buffers, count);
}

static int receive_for_others(ENetSocket socket, ENetAddress *address, ENetBuffer *buffers,
                              size_t count) {
    struct sockaddr_in from = {0};
    struct msghdr header = {.msg_name = &from,
                            .msg_namelen = sizeof from,
                            .msg_iov = (struct iovec *)buffers,
                            .msg_iovlen = count};
    ssize_t received = recvmsg(socket, &header, MSG_NOSIGNAL);
    if (received < 0) return errno == EWOULDBLOCK ? 0 : -1;
    if (header.msg_flags & MSG_TRUNC) return -1;
    if (address) *address = (ENetAddress){from.sin_addr.s_addr, ntohs(from.sin_port)};
    return (int)received;
}

static bool next_datagram(Transport *transport, Received *received) {
    const DatagramIo *io = &transport->io;
    return io->send ? io->receive(io->context, &received->from, &received->bytes)
                    : batch_receive(batches_of(transport), transport->host->socket, received);
}

int freshet_enet_socket_receive(ENetSocket socket, ENetAddress *address, ENetBuffer *buffers,
                                size_t count) {
    Transport *transport = running_transport;
    if (!transport) return receive_for_others(socket, address, buffers, count);
    if (transport->deaf) return 0;
    transport->host->peerCount = 0; /* See service.c. */
    Received received = {0};
    if (!next_datagram(transport, &received)) return 0;
    /* ENet would take an empty datagram for an empty socket, and stop reading at an error. The
     * filter drops a lone byte. */
    if (!received.bytes.size || received.bytes.size > buffers->dataLength)
        received.bytes = (Bytes){(const uint8_t *)"", 1};
    memcpy(buffers->data, received.bytes.data, received.bytes.size);
    *address = (ENetAddress){client_ip_to_v4(received.from.ip), received.from.port};
    transport->called_ip = received.to_ip;
    return (int)received.bytes.size;
}
