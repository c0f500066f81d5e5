/* Optional. On Linux, overrides.c puts these in the place of ENet's own functions.
 *
 * They give ENet our clock and, in tests and the benchmark, a simulated network. They batch socket
 * calls, reuse memory, and keep one failed send from cutting off every later peer in a flush.
 * adapter_open checks whether they took effect, and real sockets work without them.
 */
#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include "protocol/transport/enet/hooks.h"

#include "protocol/transport/enet/bundle.h"
#include "protocol/transport/enet/host.h"
#include "protocol/transport/enet/pool.h"

#include <assert.h>
#include <netinet/in.h>
#include <stdalign.h>
#include <string.h>
#include <sys/socket.h>

enum {
    BATCH_DATAGRAMS = 64,
    DATAGRAM_ROOM_BYTES = 4096, /* The most that ENet reads or writes. */
    OUTGOING_BYTES = 32 * 1024
};

/* What a message header points to. */
typedef struct Envelope {
    struct iovec contents;
    struct sockaddr_in address;
    alignas(struct cmsghdr) uint8_t control[CMSG_SPACE(sizeof(struct in_pktinfo))];
} Envelope;

typedef struct Batch {
    struct mmsghdr headers[BATCH_DATAGRAMS];
    Envelope envelopes[BATCH_DATAGRAMS];
    unsigned count;
} Batch;

typedef struct Outgoing {
    Batch batch;
    size_t size_bytes;
    uint8_t bytes[OUTGOING_BYTES];
} Outgoing;

typedef struct Incoming {
    Batch batch;
    unsigned taken;
    bool was_all; /* The batch was short, so the socket is known to be empty. */
    uint8_t bytes[BATCH_DATAGRAMS][DATAGRAM_ROOM_BYTES];
} Incoming;

static struct msghdr *prepare(Batch *batch, unsigned index, struct iovec contents) {
    Envelope *envelope = &batch->envelopes[index];
    envelope->contents = contents;
    batch->headers[index].msg_hdr = (struct msghdr){.msg_name = &envelope->address,
                                                    .msg_namelen = sizeof envelope->address,
                                                    .msg_iov = &envelope->contents,
                                                    .msg_iovlen = 1,
                                                    .msg_control = envelope->control,
                                                    .msg_controllen = sizeof envelope->control};
    return &batch->headers[index].msg_hdr;
}

/* A datagram that cannot be sent is a datagram lost. */
static void send_outgoing(Lane *lane) {
    if (!lane->outgoing) return;
    Batch *batch = &lane->outgoing->batch;
    for (unsigned done = 0; done < batch->count;) {
        int sent =
            sendmmsg(lane->host->socket, batch->headers + done, batch->count - done, MSG_NOSIGNAL);
        done += sent > 0 ? (unsigned)sent : 1;
    }
    batch->count = 0;
    lane->outgoing->size_bytes = 0;
}

static void free_lane(Lane *lane) {
    free(lane->outgoing);
    pool_destroy(lane->pool);
}

/* An `ip` of 0 leaves the choice to the system. */
static void set_source(struct msghdr *header, uint32_t ip) {
    struct cmsghdr *message = CMSG_FIRSTHDR(header);
    struct in_pktinfo source = {.ipi_spec_dst.s_addr = ip};
    *message = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof source), .cmsg_level = IPPROTO_IP, .cmsg_type = IP_PKTINFO};
    memcpy(CMSG_DATA(message), &source, sizeof source);
    if (!ip) header->msg_controllen = 0;
}

static uint32_t destination_of(struct msghdr *header) {
    const struct cmsghdr *message = CMSG_FIRSTHDR(header);
    struct in_pktinfo destination = {0};
    if (message && message->cmsg_level == IPPROTO_IP && message->cmsg_type == IP_PKTINFO)
        memcpy(&destination, CMSG_DATA(message), sizeof destination);
    return destination.ipi_spec_dst.s_addr;
}

static bool refill(Incoming *incoming, int socket) {
    Batch *batch = &incoming->batch;
    for (unsigned i = 0; i < batch->count; i++)
        prepare(batch, i, (struct iovec){incoming->bytes[i], DATAGRAM_ROOM_BYTES});
    int count = incoming->was_all ? 0 : recvmmsg(socket, batch->headers, BATCH_DATAGRAMS, 0, NULL);
    batch->count = count > 0 ? (unsigned)count : 0;
    incoming->taken = 0;
    incoming->was_all = batch->count && batch->count < BATCH_DATAGRAMS;
    return batch->count;
}

static enet_uint32 get_time(void) {
    static const Hooks hooks = {send_outgoing, free_lane};
    Adapter *adapter = running_lane->adapter;
    if (adapter->detects_hooks) adapter->hooks = &hooks;
    return now_ms(adapter);
}

/* ENet passes the address that is inside its peer, which tells us the slot. Any other is the sender
 * of the datagram being read. */
static size_t slot_at(const Adapter *adapter, const ENetAddress *address) {
    return ((uintptr_t)address - (uintptr_t)adapter->peers) / sizeof(ENetPeer);
}

static uint32_t called_ip_of(const Adapter *adapter, const ENetAddress *address) {
    size_t slot = slot_at(adapter, address);
    return slot < adapter->slots_max ? adapter->slots[slot].called_ip : adapter->called_ip;
}

/* What answers a bundle goes in one, or a bundle could draw a hundred datagrams. */
static bool takes_bundles(const Adapter *adapter, const ENetAddress *address) {
    size_t slot = slot_at(adapter, address);
    if (slot >= adapter->slots_max) return adapter->reads_bundle;
    const Channels *channels = adapter->peers[slot].data;
    return channels && channels->takes_bundles;
}

static void join(const ENetBuffer *parts, size_t count, uint8_t *datagram) {
    for (size_t i = 0; i < count; datagram += parts[i++].dataLength)
        memcpy(datagram, parts[i].data, parts[i].dataLength);
}

/* Returns the contents of a new, empty datagram. */
static struct iovec *add_outgoing(Lane *lane, const ENetAddress *to, size_t room_bytes) {
    Outgoing *outgoing = lane->outgoing;
    Batch *batch = &outgoing->batch;
    if (batch->count == BATCH_DATAGRAMS || outgoing->size_bytes + room_bytes > OUTGOING_BYTES)
        send_outgoing(lane);
    uint8_t *bytes = outgoing->bytes + outgoing->size_bytes;
    outgoing->size_bytes += room_bytes;
    batch->envelopes[batch->count].address = (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(to->port), .sin_addr.s_addr = to->host};
    struct msghdr *header = prepare(batch, batch->count++, (struct iovec){bytes, 0});
    set_source(header, called_ip_of(lane->adapter, to));
    return header->msg_iov;
}

/* Only the newest for that address may grow, or a datagram would overtake another. */
static struct iovec *find_bundle(Lane *lane, const ENetAddress *to) {
    Batch *batch = &lane->outgoing->batch;
    for (unsigned i = batch->count; i--;) {
        Envelope *envelope = &batch->envelopes[i];
        if (envelope->address.sin_port != htons(to->port) ||
            envelope->address.sin_addr.s_addr != to->host)
            continue;
        struct iovec *contents = &envelope->contents;
        bool suits = is_bundle((Bytes){contents->iov_base, contents->iov_len}) &&
                     destination_of(&batch->headers[i].msg_hdr) == called_ip_of(lane->adapter, to);
        return suits ? contents : NULL;
    }
    return NULL;
}

/* Returns where the datagram's bytes go. ENet counts each as one of its own, which the totals make
 * up for. */
static uint8_t *make_room(Lane *lane, const ENetAddress *to, size_t size_bytes) {
    const size_t framing_bytes = BUNDLE_MARK_BYTES + BUNDLE_LENGTH_BYTES;
    if (!takes_bundles(lane->adapter, to) || framing_bytes + size_bytes > DATAGRAM_BYTES_MAX) {
        struct iovec *alone = add_outgoing(lane, to, size_bytes);
        alone->iov_len = size_bytes;
        return alone->iov_base;
    }
    struct iovec *bundle = find_bundle(lane, to);
    uint8_t *room = bundle ? bundle_extend(bundle->iov_base, &bundle->iov_len, size_bytes) : NULL;
    if (room) {
        lane->totals.sent_datagrams--;
        lane->totals.sent_bytes -= UDP_IP_HEADER_BYTES - BUNDLE_LENGTH_BYTES;
        return room;
    }
    lane->totals.sent_bytes += framing_bytes;
    bundle = add_outgoing(lane, to, DATAGRAM_BYTES_MAX);
    return bundle_extend(bundle->iov_base, &bundle->iov_len, size_bytes);
}

static int send_datagram(ENetSocket socket, const ENetAddress *to, const ENetBuffer *parts,
                         size_t count) {
    (void)socket;
    Lane *lane = running_lane;
    const Adapter *adapter = lane->adapter;
    size_t size_bytes = 0;
    for (size_t i = 0; i < count; i++) size_bytes += parts[i].dataLength;
    assert(size_bytes <= DATAGRAM_ROOM_BYTES);
    if (adapter->io.send) {
        uint8_t bytes[DATAGRAM_ROOM_BYTES];
        join(parts, count, bytes);
        adapter->io.send(adapter->io.context, address_from_enet(*to), (Bytes){bytes, size_bytes});
    } else {
        if (!lane->outgoing) lane->outgoing = NEW(Outgoing);
        join(parts, count, make_room(lane, to, size_bytes));
    }
    return (int)size_bytes;
}

/* A datagram that was too long is given as an empty one. */
static bool next_datagram(Adapter *adapter, Address *from, Bytes *bytes) {
    if (adapter->io.send) return adapter->io.receive(adapter->io.context, from, bytes);
    if (!adapter->incoming) {
        adapter->incoming = NEW(Incoming);
        /* It starts as if used up, so that the first refill prepares all of it. */
        adapter->incoming->taken = adapter->incoming->batch.count = BATCH_DATAGRAMS;
    }
    Incoming *incoming = adapter->incoming;
    Batch *batch = &incoming->batch;
    if (incoming->taken == batch->count && !refill(incoming, adapter->host->socket)) return false;
    unsigned index = incoming->taken++;
    struct mmsghdr *header = &batch->headers[index];
    const struct sockaddr_in *sender = &batch->envelopes[index].address;
    *from = (Address){ip_from_v4(sender->sin_addr.s_addr), ntohs(sender->sin_port)};
    *bytes = (Bytes){incoming->bytes[index],
                     header->msg_hdr.msg_flags & MSG_TRUNC ? 0 : header->msg_len};
    adapter->called_ip = destination_of(&header->msg_hdr);
    return true;
}

/* The sender of a bundle's later datagrams is still in `address`. */
static bool next_unbundled(Adapter *adapter, ENetAddress *address, Bytes *bytes) {
    if (adapter->bundle_rest.size) {
        running_lane->totals.received_datagrams--;
        running_lane->totals.received_bytes -= UDP_IP_HEADER_BYTES - BUNDLE_LENGTH_BYTES;
    } else {
        Address from;
        if (!next_datagram(adapter, &from, bytes)) return false;
        *address = address_to_enet(from);
        adapter->reads_bundle = is_bundle(*bytes);
        if (!adapter->reads_bundle) return true;
        running_lane->totals.received_bytes += BUNDLE_MARK_BYTES + BUNDLE_LENGTH_BYTES;
        adapter->bundle_rest =
            (Bytes){bytes->data + BUNDLE_MARK_BYTES, bytes->size - BUNDLE_MARK_BYTES};
    }
    *bytes = bundle_take(&adapter->bundle_rest);
    return true;
}

static int receive_datagram(ENetSocket socket, ENetAddress *address, ENetBuffer *buffers,
                            size_t count) {
    (void)socket, (void)count;
    Adapter *adapter = running_lane->adapter;
    if (adapter->deaf) return 0;
    adapter->host->peerCount = 0; /* See service.c. */
    Bytes bytes;
    if (!next_unbundled(adapter, address, &bytes)) return 0;
    /* ENet would take an empty datagram for an empty socket, and stop reading at an error. The
     * filter drops a lone byte. */
    if (!bytes.size || bytes.size > buffers->dataLength) bytes = (Bytes){(const uint8_t *)"", 1};
    memcpy(buffers->data, bytes.data, bytes.size);
    return (int)bytes.size;
}

static void *allocate_block(size_t size_bytes) {
    if (!running_lane->pool) running_lane->pool = pool_create();
    return pool_take(running_lane->pool, size_bytes);
}

static void free_block(void *block) {
    pool_give(running_lane->pool, block);
}

const EnetSystem *freshet_enet_system(const EnetSystem *own) {
    static const EnetSystem ours = {get_time, send_datagram, receive_datagram, allocate_block,
                                    free_block};
    /* Where ENet's own calls pass the overrides by, ours still come here. */
    const Adapter *adapter = running_lane ? running_lane->adapter : NULL;
    return adapter && (adapter->hooks || adapter->detects_hooks) ? &ours : own;
}
