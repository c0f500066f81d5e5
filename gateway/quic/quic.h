/* A WebTransport server on one UDP socket. Each QUIC connection carries one session, with
 * datagrams and one stream that the client opens.
 *
 *     endpoint.c     the socket, address validation, limits, and timers
 *     connection.c   one connection: ngtcp2 and its TLS
 *     receiving.c    streams and datagrams in, through http3.c to the handlers
 *     sending.c      packets out
 */
#pragma once

#include "gateway/quic/credentials.h"
#include "gateway/quic/http3.h"
#include "gateway/rules/quotas.h"
#include "support/address.h"

typedef struct QuicEndpoint QuicEndpoint;
typedef struct QuicConnection QuicConnection;

/* Only `on_progress` may flush, since the others are called from inside ngtcp2. */
typedef struct QuicHandlers {
    /* Returns the session's owner, which the other handlers get, or NULL to refuse it. */
    void *(*on_request)(void *context, QuicConnection *connection, const Http3Request *request);
    void (*on_stream)(void *owner, Bytes bytes, Micros now);
    void (*on_datagram)(void *owner, Bytes bytes, Micros now);
    void (*on_progress)(void *owner, Micros now); /* After a packet has been read. */
    void (*on_closed)(void *owner, Micros now);   /* Unless the owner closed it. */
} QuicHandlers;

typedef struct QuicOptions {
    QuicHandlers handlers;
    void *context;
    Quotas *quotas; /* A connection counts as a socket of its address. */
    Refusals *refusals;
    Micros request_timeout;
} QuicOptions;

typedef struct QuicTotals {
    size_t connections;
    uint64_t expired_datagrams;
} QuicTotals;

/* NULL on failure. */
QuicEndpoint *quic_open(const QuicOptions *options, Address address, Failure *failure);
void quic_destroy(QuicEndpoint *endpoint);

int quic_socket(const QuicEndpoint *endpoint);
Address quic_address(const QuicEndpoint *endpoint);
QuicTotals quic_totals(const QuicEndpoint *endpoint);

/* New connections get `credentials`. With NULL, strangers get no answer at all. */
void quic_read(QuicEndpoint *endpoint, Credentials *credentials, Micros now);

/* Call it every 10 ms while there are connections. */
void quic_update(QuicEndpoint *endpoint, Micros now);

/* The stream is open once `on_stream` has been called. */
bool quic_stream_has_room(const QuicConnection *connection);
void quic_write_stream(QuicConnection *connection, Bytes bytes);

/* Lets the client send as much again as `on_stream` has been given. */
void quic_resume_stream(QuicConnection *connection);

/* It is `tag` and then `bytes`. One that cannot leave soon is dropped. */
void quic_write_datagram(QuicConnection *connection, uint8_t tag, Bytes bytes, Micros now);

void quic_flush(QuicConnection *connection, Micros now);

/* No handler is called for it afterwards. */
void quic_close(QuicConnection *connection);
