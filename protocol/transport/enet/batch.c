#define _GNU_SOURCE /* NOLINT(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include "protocol/transport/enet/batch.h"

#include "support/memory.h"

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

struct Batches {
    Batch outgoing, incoming;
    size_t outgoing_size_bytes;
    unsigned incoming_taken;
    bool was_all; /* The incoming batch was short, so the socket is known to be empty. */
    uint8_t outgoing_bytes[OUTGOING_BYTES];
    uint8_t incoming_bytes[BATCH_DATAGRAMS][DATAGRAM_ROOM_BYTES];
};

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

static void prepare_incoming(Batches *batches, unsigned count) {
    for (unsigned i = 0; i < count; i++)
        prepare(&batches->incoming, i,
                (struct iovec){batches->incoming_bytes[i], DATAGRAM_ROOM_BYTES});
}

Batches *batches_create(void) {
    Batches *batches = NEW(Batches);
    prepare_incoming(batches, BATCH_DATAGRAMS);
    return batches;
}

static void set_source(struct msghdr *header, uint32_t ip) {
    struct cmsghdr *message = CMSG_FIRSTHDR(header);
    struct in_pktinfo source = {.ipi_spec_dst.s_addr = ip};
    *message = (struct cmsghdr){
        .cmsg_len = CMSG_LEN(sizeof source), .cmsg_level = IPPROTO_IP, .cmsg_type = IP_PKTINFO};
    memcpy(CMSG_DATA(message), &source, sizeof source);
}

size_t batch_add(Batches *batches, int socket, Address to, uint32_t from_ip,
                 const struct iovec *parts, size_t part_count) {
    Batch *batch = &batches->outgoing;
    if (batch->count == BATCH_DATAGRAMS ||
        batches->outgoing_size_bytes + DATAGRAM_ROOM_BYTES > OUTGOING_BYTES)
        batch_send(batches, socket);
    uint8_t *bytes = batches->outgoing_bytes + batches->outgoing_size_bytes;
    size_t size_bytes = 0;
    for (size_t i = 0; i < part_count; size_bytes += parts[i++].iov_len) {
        assert(size_bytes + parts[i].iov_len <= DATAGRAM_ROOM_BYTES);
        memcpy(bytes + size_bytes, parts[i].iov_base, parts[i].iov_len);
    }
    batches->outgoing_size_bytes += size_bytes;

    batch->envelopes[batch->count].address = (struct sockaddr_in){
        .sin_family = AF_INET, .sin_port = htons(to.port), .sin_addr.s_addr = ip_to_v4(to.ip)};
    struct msghdr *header = prepare(batch, batch->count++, (struct iovec){bytes, size_bytes});
    if (from_ip)
        set_source(header, from_ip);
    else
        header->msg_controllen = 0;
    return size_bytes;
}

void batch_send(Batches *batches, int socket) {
    Batch *batch = &batches->outgoing;
    for (unsigned done = 0; done < batch->count;) {
        int sent = sendmmsg(socket, batch->headers + done, batch->count - done, MSG_NOSIGNAL);
        done += sent > 0 ? (unsigned)sent : 1;
    }
    batch->count = 0;
    batches->outgoing_size_bytes = 0;
}

static uint32_t destination_of(struct msghdr *header) {
    const struct cmsghdr *message = CMSG_FIRSTHDR(header);
    struct in_pktinfo destination = {0};
    if (message && message->cmsg_level == IPPROTO_IP && message->cmsg_type == IP_PKTINFO)
        memcpy(&destination, CMSG_DATA(message), sizeof destination);
    return destination.ipi_spec_dst.s_addr;
}

static bool refill(Batches *batches, int socket) {
    Batch *batch = &batches->incoming;
    prepare_incoming(batches, batch->count);
    int count = batches->was_all ? 0 : recvmmsg(socket, batch->headers, BATCH_DATAGRAMS, 0, NULL);
    batch->count = count > 0 ? (unsigned)count : 0;
    batches->incoming_taken = 0;
    batches->was_all = batch->count && batch->count < BATCH_DATAGRAMS;
    return batch->count;
}

bool batch_receive(Batches *batches, int socket, Received *received) {
    Batch *batch = &batches->incoming;
    if (batches->incoming_taken == batch->count && !refill(batches, socket)) return false;
    unsigned index = batches->incoming_taken++;
    struct mmsghdr *header = &batch->headers[index];
    const struct sockaddr_in *from = &batch->envelopes[index].address;
    *received = (Received){.bytes = {batches->incoming_bytes[index],
                                     header->msg_hdr.msg_flags & MSG_TRUNC ? 0 : header->msg_len},
                           .from = {ip_from_v4(from->sin_addr.s_addr), ntohs(from->sin_port)},
                           .to_ip = destination_of(&header->msg_hdr)};
    return true;
}
