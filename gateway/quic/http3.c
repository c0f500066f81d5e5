#include "gateway/quic/http3.h"

#include <nghttp3/nghttp3.h>
#include <stdlib.h>
#include <string.h>

enum {
    FRAME_DATA = 0x00,
    FRAME_HEADERS = 0x01,
    FRAME_WEBTRANSPORT_STREAM = 0x41
};

enum {
    /* An unfinished head is read again for each byte that comes, so that has to be quick. */
    HEAD_FRAMES_MAX = 16
};

/* Each draft of WebTransport has a setting of its own, and browsers differ in which they read. */
static const char CONTROL_PREFACE[] = "\x00\x04\x17"
                                      "\x08\x01"                             /* Extended CONNECT */
                                      "\x33\x01"                             /* Datagrams */
                                      "\xab\x60\x37\x42\x01"                 /* Draft 2 */
                                      "\xc0\x00\x00\x00\xc6\x71\x70\x6a\x01" /* Draft 7 */
                                      "\x94\xe9\xcd\x29\x01";                /* Draft 13 */

#define LITERAL(text)                                                                              \
    { (const uint8_t *)(text), sizeof(text) - 1 }

const Bytes HTTP3_CONTROL_PREFACE = LITERAL(CONTROL_PREFACE);
const Bytes HTTP3_EMPTY_FRAME = LITERAL("\x21\x00");

/* HEADERS with one entry of QPACK's static table. */
const Bytes HTTP3_RESPONSE_OK = LITERAL("\x01\x03\x00\x00\xd9");
const Bytes HTTP3_RESPONSE_FORBIDDEN = LITERAL("\x01\x04\x00\x00\xff\x05");

static void skip(Bytes *bytes, size_t size_bytes) {
    *bytes = (Bytes){bytes->data + size_bytes, bytes->size - size_bytes};
}

/* Its first two bits give its length. */
static bool take_varint(Bytes *bytes, uint64_t *value) {
    if (!bytes->size) return false;
    size_t size_bytes = (size_t)1 << (bytes->data[0] >> 6);
    if (bytes->size < size_bytes) return false;
    *value = bytes->data[0] & 0x3F;
    for (size_t i = 1; i < size_bytes; i++) *value = *value << 8 | bytes->data[i];
    skip(bytes, size_bytes);
    return true;
}

static bool is_text(nghttp3_rcbuf *buffer, const char *text) {
    nghttp3_vec bytes = nghttp3_rcbuf_get_buf(buffer);
    return bytes_equal((Bytes){bytes.base, bytes.len}, text_bytes(text));
}

static bool copy_value(nghttp3_rcbuf *buffer, char *text, size_t capacity) {
    nghttp3_vec bytes = nghttp3_rcbuf_get_buf(buffer);
    if (*text || !bytes.len || bytes.len >= capacity || memchr(bytes.base, 0, bytes.len))
        return false;
    memcpy(text, bytes.base, bytes.len);
    return true;
}

static bool take_header(const nghttp3_qpack_nv *header, Http3Request *request, bool *is_connect) {
    if (is_text(header->name, ":method")) *is_connect = is_text(header->value, "CONNECT");
    if (is_text(header->name, ":protocol"))
        request->is_webtransport = is_text(header->value, "webtransport");
    if (is_text(header->name, ":path"))
        return copy_value(header->value, request->path, sizeof request->path);
    if (is_text(header->name, "origin"))
        return copy_value(header->value, request->origin, sizeof request->origin);
    return true;
}

/* Our settings allow no dynamic table, so a block of headers stands alone. */
static bool read_headers(Bytes block, Http3Request *request) {
    nghttp3_qpack_decoder *decoder;
    nghttp3_qpack_stream_context *stream;
    if (nghttp3_qpack_decoder_new(&decoder, 0, 0, nghttp3_mem_default()) ||
        nghttp3_qpack_stream_context_new(&stream, 0, nghttp3_mem_default()))
        abort();
    bool is_sound = true, is_connect = false;
    for (uint8_t flags = 0; is_sound && !(flags & NGHTTP3_QPACK_DECODE_FLAG_FINAL);) {
        nghttp3_qpack_nv header;
        nghttp3_ssize read_bytes = nghttp3_qpack_decoder_read_request(
            decoder, stream, &header, &flags, block.data, block.size, true);
        is_sound = read_bytes >= 0 &&
                   flags & (NGHTTP3_QPACK_DECODE_FLAG_EMIT | NGHTTP3_QPACK_DECODE_FLAG_FINAL);
        if (!is_sound || !(flags & NGHTTP3_QPACK_DECODE_FLAG_EMIT)) continue;
        skip(&block, (size_t)read_bytes);
        is_sound = take_header(&header, request, &is_connect);
        nghttp3_rcbuf_decref(header.name);
        nghttp3_rcbuf_decref(header.value);
    }
    nghttp3_qpack_stream_context_del(stream);
    nghttp3_qpack_decoder_del(decoder);
    request->is_webtransport &= is_connect;
    return is_sound;
}

Http3Head http3_read_head(Bytes stream) {
    Http3Head head = {.type = HTTP3_HEAD_INCOMPLETE};
    Bytes rest = {stream.data, MIN(stream.size, (size_t)HTTP3_HEAD_BYTES_MAX)};
    int frames = 0;
    for (uint64_t type, length;
         !head.type && take_varint(&rest, &type) && take_varint(&rest, &length);) {
        if (type == FRAME_WEBTRANSPORT_STREAM) {
            head = (Http3Head){HTTP3_HEAD_SESSION_STREAM, .session_id = length};
        } else if (type == FRAME_DATA || length > HTTP3_HEAD_BYTES_MAX ||
                   ++frames > HEAD_FRAMES_MAX) {
            head.type = HTTP3_HEAD_MALFORMED;
        } else if (length > rest.size) {
            break;
        } else {
            if (type == FRAME_HEADERS)
                head.type = read_headers((Bytes){rest.data, length}, &head.request)
                                ? HTTP3_HEAD_REQUEST
                                : HTTP3_HEAD_MALFORMED;
            skip(&rest, length);
        }
        head.size_bytes = (size_t)(rest.data - stream.data);
    }
    if (!head.type && stream.size >= HTTP3_HEAD_BYTES_MAX) head.type = HTTP3_HEAD_MALFORMED;
    return head;
}

bool http3_read_datagram(Bytes datagram, uint64_t session_id, Bytes *payload) {
    uint64_t quarter_id;
    *payload = datagram;
    return take_varint(payload, &quarter_id) && quarter_id == session_id / 4;
}
