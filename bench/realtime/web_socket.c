#include "bench/realtime/web_socket.h"

#include "protocol/values/json.h"

#include <libwebsockets.h>
#include <string.h>

#define SUBPROTOCOL "freshet.v2"

enum {
    NEVER_WAIT = -1,
    FRAME_BYTES_MAX = 16384
};

static bool is_packet(Bytes frame) {
    return message_peek(frame) != MESSAGE_UNKNOWN;
}

static void on_piece(WebSocket *socket, const void *piece, size_t size_bytes) {
    buffer_append(&socket->incoming, piece, size_bytes);
    if (!lws_is_final_fragment(socket->open)) return;
    socket->on_frame(socket->owner, &socket->incoming);
    socket->incoming.size = 0;
}

static bool write_next(WebSocket *socket) {
    if (!socket->outgoing.count) return true;
    Bytes frame = queue_pop(&socket->outgoing);
    if (socket->outgoing.count) lws_callback_on_writable(socket->open);
    socket->scratch.size = 0;
    uint8_t *payload = buffer_extend(&socket->scratch, LWS_PRE + frame.size) + LWS_PRE;
    memcpy(payload, frame.data, frame.size);
    return lws_write(socket->open, payload, frame.size,
                     is_packet(frame) ? LWS_WRITE_BINARY : LWS_WRITE_TEXT) >= 0;
}

static void on_end(WebSocket *socket) {
    socket->open = NULL;
    queue_free(&socket->outgoing);
    buffer_free(&socket->incoming);
    buffer_free(&socket->scratch);
    socket->on_frame(socket->owner, NULL);
}

static int on_socket(struct lws *lws, enum lws_callback_reasons reason, void *socket, void *in,
                     size_t size_bytes) {
    if (reason == LWS_CALLBACK_CLIENT_ESTABLISHED)
        ((WebSocket *)socket)->fd = lws_get_socket_fd(lws);
    if (reason == LWS_CALLBACK_CLIENT_WRITEABLE) return write_next(socket) ? 0 : -1;
    if (reason == LWS_CALLBACK_CLIENT_RECEIVE) on_piece(socket, in, size_bytes);
    if (reason == LWS_CALLBACK_CLIENT_CONNECTION_ERROR || reason == LWS_CALLBACK_CLIENT_CLOSED)
        on_end(socket);
    return 0;
}

WebContext *web_context_create(Failure *failure) {
    static const struct lws_protocols protocols[] = {
        {.name = SUBPROTOCOL, .callback = on_socket, .rx_buffer_size = FRAME_BYTES_MAX}, {0}};
    lws_set_log_level(0, NULL);
    /* Without the empty proxy, libwebsockets takes the environment's even for loopback. */
    WebContext *context = lws_create_context(&(struct lws_context_creation_info){
        .port = CONTEXT_PORT_NO_LISTEN, .protocols = protocols, .http_proxy_address = ""});
    if (!context) failure_set(failure, "cannot start libwebsockets");
    return context;
}

void web_context_destroy(WebContext *context) {
    lws_context_destroy(context);
}

void web_context_serve(WebContext *context) {
    lws_service(context, NEVER_WAIT);
}

void web_socket_dial(WebSocket *socket, WebContext *context, Address gateway) {
    socket->open = lws_client_connect_via_info(
        &(struct lws_client_connect_info){.context = context,
                                          .address = ip_text(gateway.ip).text,
                                          .port = gateway.port,
                                          .host = address_text(gateway).text,
                                          .path = "/",
                                          .protocol = SUBPROTOCOL,
                                          .userdata = socket});
    if (socket->open)
        socket->fd = lws_get_socket_fd(socket->open);
    else
        on_end(socket);
}

static size_t queue_frame(WebSocket *socket, Bytes frame) {
    queue_push(&socket->outgoing, frame);
    lws_callback_on_writable(socket->open);
    return frame.size;
}

size_t web_socket_send(WebSocket *socket, const char *format, ...) {
    if (!socket->open) return 0;
    char text[FRAME_BYTES_MAX];
    va_list values;
    va_start(values, format);
    vsnprintf(text, sizeof text, format, values);
    va_end(values);
    return queue_frame(socket, text_bytes(text));
}

size_t web_socket_send_ack(WebSocket *socket, const Ack *ack) {
    return socket->open ? queue_frame(socket, ack_encode(ack, &socket->scratch)) : 0;
}

bool web_message_decode(Bytes frame, Decoder *decoder, Message *message) {
    if (is_packet(frame)) return message_decode(decoder, frame, message, &(Failure){0});
    FreshetValue list;
    arena_clear(&decoder->arena);
    if (!json_read(frame, &decoder->arena, &list, &(Failure){0})) return false;
    *message = (Message){.items = items_of(list)};
    const char *name = take_string(&message->items);
    while (message->type < MESSAGE_UNKNOWN && strcmp(name, message_name(message->type)) != 0)
        message->type++;
    return true;
}
