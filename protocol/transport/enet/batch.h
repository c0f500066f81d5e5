/* Many datagrams to a system call, on Linux. */
#pragma once

#include "support/address.h"
#include "support/buffer.h"

#include <sys/uio.h>

typedef struct Batches Batches;

/* Freed with free(). */
Batches *batches_create(void);

/* Sends the batch first if it is full. A `from_ip` of 0 leaves the choice to the system. */
size_t batch_add(Batches *batches, int socket, Address to, uint32_t from_ip,
                 const struct iovec *parts, size_t part_count);

/* A datagram that cannot be sent is a datagram lost. */
void batch_send(Batches *batches, int socket);

typedef struct Received {
    Bytes bytes; /* Empty if it was too long. They last until the next call. */
    Address from;
    uint32_t to_ip; /* 0 where the socket does not say. */
} Received;

/* False when nothing more had arrived. */
bool batch_receive(Batches *batches, int socket, Received *received);
