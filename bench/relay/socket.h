/* Non-blocking IPv4 sockets. Each function that makes one returns -1 and leaves errno on failure.
 */
#pragma once

#include "support/address.h"
#include "support/buffer.h"

#include <sys/types.h>

int socket_listen(Address address, bool tcp);
int socket_accept(int listener, Address *from);
int socket_connect(Address address, bool tcp);
Address socket_address(int fd);

ssize_t socket_receive_from(int fd, void *data, size_t capacity_bytes, Address *from);
void socket_send_to(int fd, Bytes datagram, Address to);

/* Whether the last failure only means "not now". */
bool socket_would_block(void);

/* Whether the kernel has passed on all that was written to a TCP socket. */
bool socket_is_flushed(int fd);

/* Makes close() send a reset. */
void socket_reset_on_close(int fd);
