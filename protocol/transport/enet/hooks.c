/* Optional. On Linux, overrides.c puts these in the place of ENet's own functions.
 *
 * They give ENet our clock and, in tests and the benchmark, a simulated network. They batch socket
 * calls, and keep one failed send from cutting off every later peer in a flush. adapter_open
 * checks whether they took effect, and real sockets work without them.
 */
#include "protocol/transport/enet/hooks.h"

#include "protocol/transport/enet/batch.h"
#include "protocol/transport/enet/host.h"

#include <assert.h>
#include <string.h>

static_assert(sizeof(ENetBuffer) == sizeof(struct iovec), "ENet's buffers are iovecs");

static enet_uint32 get_time(void) {
    running_adapter->hooked = true;
    return now_ms(running_adapter);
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
    io->send(io->context, address_from_enet(*address), (Bytes){datagram, size_bytes});
    return (int)size_bytes;
}

static void send_batch(Adapter *adapter) {
    batch_send(adapter->batches, adapter->host->socket);
}

static Batches *batches_of(Adapter *adapter) {
    if (!adapter->batches) adapter->batches = batches_create();
    adapter->send_batch = send_batch;
    return adapter->batches;
}

/* ENet passes the address that is inside its peer, which tells us the slot. */
static uint32_t called_ip_of(const Adapter *adapter, const ENetAddress *address) {
    if (adapter->called_ips && address == &adapter->host->receivedAddress)
        return adapter->called_ip;
    size_t slot = ((uintptr_t)address - (uintptr_t)adapter->slots) / sizeof(ENetPeer);
    return adapter->called_ips && slot < adapter->peers_max ? adapter->called_ips[slot] : 0;
}

static int send_datagram(ENetSocket socket, const ENetAddress *address, const ENetBuffer *buffers,
                         size_t count) {
    Adapter *adapter = running_adapter;
    if (adapter->io.send) return send_simulated(&adapter->io, address, buffers, count);
    return (int)batch_add(batches_of(adapter), socket, address_from_enet(*address),
                          called_ip_of(adapter, address), (const struct iovec *)buffers, count);
}

static bool next_datagram(Adapter *adapter, Received *received) {
    const DatagramIo *io = &adapter->io;
    return io->send ? io->receive(io->context, &received->from, &received->bytes)
                    : batch_receive(batches_of(adapter), adapter->host->socket, received);
}

static int receive_datagram(ENetSocket socket, ENetAddress *address, ENetBuffer *buffers,
                            size_t count) {
    Adapter *adapter = running_adapter;
    (void)socket, (void)count;
    if (adapter->deaf) return 0;
    adapter->host->peerCount = 0; /* See service.c. */
    Received received = {0};
    if (!next_datagram(adapter, &received)) return 0;
    /* ENet would take an empty datagram for an empty socket, and stop reading at an error. The
     * filter drops a lone byte. */
    if (!received.bytes.size || received.bytes.size > buffers->dataLength)
        received.bytes = (Bytes){(const uint8_t *)"", 1};
    memcpy(buffers->data, received.bytes.data, received.bytes.size);
    *address = address_to_enet(received.from);
    adapter->called_ip = received.to_ip;
    return (int)received.bytes.size;
}

const EnetSystem *freshet_enet_system(const EnetSystem *own) {
    static const EnetSystem ours = {get_time, send_datagram, receive_datagram};
    return running_adapter ? &ours : own;
}
