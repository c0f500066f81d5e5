/* What the files of this folder share. */
#pragma once

#include "gateway/quic/liveness.h"
#include "gateway/quic/quic.h"
#include "gateway/quic/send_stream.h"
#include "gateway/quic/udp_socket.h"
#include "support/containers/id_map.h"
#include "support/containers/queue.h"
#include "support/memory.h"

#include <ngtcp2/ngtcp2.h>
#include <ngtcp2/ngtcp2_crypto.h>

#define HAS_NGTCP2_1 (NGTCP2_VERSION_NUM >= 0x010000)

/* An acknowledgement waits this long for state to travel with, which leaves every 50 ms. */
#define ACK_WAIT MILLIS(55)

enum {
    CONNECTION_ID_BYTES = sizeof(uint64_t),
    QUIC_PACKET_BYTES_MAX = 1232, /* Fits every IPv6 path, and holds the server's largest packet. */
    CLIENT_STREAMS = 2,           /* The request's and the session's. */
    NO_STREAM = -1
};

/* Apart from its connection, so that passing over those that are not due touches little memory. */
typedef struct ScheduledConnection {
    QuicConnection *connection;
    Micros update_at;
} ScheduledConnection;

struct QuicEndpoint {
    QuicOptions options;
    UdpSocket udp;
    uint8_t token_secret[32];
    RateLimit handshakes;
    ARRAY(ScheduledConnection) connections;
    IdMap places; /* In `connections`, by each id that we have given out. */
    size_t pending_count;
    uint64_t expired_datagrams;
    Buffer datagram;
};

typedef enum SendStreamName {
    SEND_CONTROL,
    SEND_RESPONSE,
    SEND_SESSION,
    SEND_STREAM_COUNT
} SendStreamName;

struct QuicConnection {
    QuicEndpoint *endpoint;
    size_t place;
    ngtcp2_conn *ngtcp2;
    gnutls_session_t tls;
    ngtcp2_crypto_conn_ref reference;
    Credentials *credentials;
    ARRAY(uint64_t) ids;
    Ip ip;
    Claim socket;
    Micros now; /* For ngtcp2's callbacks. */

    void *owner;
    bool has_session;        /* Otherwise it is pending. */
    Micros request_deadline; /* For the session's stream to be open too. */
    bool is_closing;
    int error; /* ngtcp2's, if that is why it closes. */
    Liveness liveness;

    Buffer heads[CLIENT_STREAMS]; /* Until it is known what each stream is. */
    size_t withheld_bytes;        /* Read from the session's stream, and not yet allowed again. */

    SendStream streams[SEND_STREAM_COUNT];
    Queue datagrams; /* Each starts with when it was written. */
    bool is_datagrams_turn;
    bool wants_flush; /* Before the next timer. */
    Micros flushed_at;
};

/* A client's first packet, once it has proven its address. */
typedef struct Arrival {
    UdpPath path;
    ngtcp2_pkt_hd header;
    ngtcp2_cid original_id;
} Arrival;

static inline ngtcp2_tstamp to_timestamp(Micros time) {
    return (ngtcp2_tstamp)time * NGTCP2_MICROSECONDS;
}

static inline ngtcp2_path path_view(UdpPath *path) {
    return (ngtcp2_path){.local = {&path->local.any, path->local.size_bytes},
                         .remote = {&path->remote.any, path->remote.size_bytes}};
}

/* In connection.c. Creating adds it to the endpoint, and destroying removes it. */
QuicConnection *connection_create(QuicEndpoint *endpoint, Arrival *arrival,
                                  Credentials *credentials, Micros now);
void connection_destroy(QuicConnection *connection);
void connection_fail(QuicConnection *connection, int error); /* It ends at the next update. */
uint64_t connection_id_key(const uint8_t *id);

/* In receiving.c. */
void receiving_set_callbacks(ngtcp2_callbacks *callbacks);
void connection_read(QuicConnection *connection, Bytes packet, UdpPath *path, Micros now);

/* In sending.c. */
void connection_update(QuicConnection *connection, Micros now);
void connection_send_close(QuicConnection *connection, Micros now);
