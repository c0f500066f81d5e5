/* As much of HTTP/3 (RFC 9114) as a WebTransport server needs for one session with one stream.
 * nghttp3 has no WebTransport, so only its decoder of headers is used.
 *
 *     our control stream     00, SETTINGS
 *     the request's stream   HEADERS with an extended CONNECT; then nothing that we need
 *     the session's stream   41, the request's stream id, bytes
 *     a datagram             the request's stream id / 4, bytes
 *
 * The client's own control streams say nothing that we need either.
 */
#pragma once

#include "support/buffer.h"

enum {
    HTTP3_HEAD_BYTES_MAX = 4096,
    HTTP3_NO_ERROR = 0x100,
};

extern const Bytes HTTP3_CONTROL_PREFACE;
extern const Bytes HTTP3_EMPTY_FRAME; /* Of a reserved type, which every reader skips. */
extern const Bytes HTTP3_RESPONSE_OK, HTTP3_RESPONSE_FORBIDDEN;

/* A header that is absent is empty. */
typedef struct Http3Request {
    bool is_webtransport;
    char path[64], origin[512];
} Http3Request;

typedef enum Http3HeadType {
    HTTP3_HEAD_INCOMPLETE,
    HTTP3_HEAD_MALFORMED,
    HTTP3_HEAD_REQUEST,
    HTTP3_HEAD_SESSION_STREAM
} Http3HeadType;

/* What the first bytes of a client's bidirectional stream make it. */
typedef struct Http3Head {
    Http3HeadType type;
    size_t size_bytes;
    Http3Request request;
    uint64_t session_id;
} Http3Head;

/* Call it again with all the bytes so far while the head is incomplete. */
Http3Head http3_read_head(Bytes stream);

/* False for another session's. */
bool http3_read_datagram(Bytes datagram, uint64_t session_id, Bytes *payload);
