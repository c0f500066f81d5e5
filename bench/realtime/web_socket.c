#include "bench/realtime/web_socket.h"

#include <libwebsockets.h>
#include <string.h>

#define SUBPROTOCOL "freshet.v1"

enum {
    NEVER_WAIT = -1,
    RECEIVE_BYTES = 16384
};

static void on_piece(WebSocket *socket, const void *piece, size_t size_bytes) {
    buffer_append(&socket->incoming, piece, size_bytes);
    if (!lws_is_final_fragment(socket->open)) return;
    socket->on_frame(socket->owner, &socket->incoming);
    socket->incoming.size = 0;
}

static bool write_next(WebSocket *socket) {
    if (!socket->outgoing->count) return true;
    Bytes frame = queue_pop(socket->outgoing);
    web_socket_flush(socket);
    socket->scratch.size = 0;
    uint8_t *payload = buffer_extend(&socket->scratch, LWS_PRE + frame.size) + LWS_PRE;
    memcpy(payload, frame.data, frame.size);
    return lws_write(socket->open, payload, frame.size, LWS_WRITE_TEXT) >= 0;
}

static void on_end(WebSocket *socket) {
    socket->open = NULL;
    buffer_free(&socket->incoming);
    buffer_free(&socket->scratch);
    if (socket->on_end) socket->on_end(socket->owner);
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
        {.name = SUBPROTOCOL, .callback = on_socket, .rx_buffer_size = RECEIVE_BYTES}, {0}};
    lws_set_log_level(0, NULL);
    /* The proxy is empty, or libwebsockets would take one from the environment even for loopback.
     */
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

bool web_socket_dial(WebSocket *socket, WebContext *context, Address gateway) {
    AddressText host = address_text(gateway), ip = host;
    *strchr(ip.text, ':') = '\0';
    socket->open =
        lws_client_connect_via_info(&(struct lws_client_connect_info){.context = context,
                                                                      .address = ip.text,
                                                                      .port = gateway.port,
                                                                      .host = host.text,
                                                                      .path = "/",
                                                                      .protocol = SUBPROTOCOL,
                                                                      .userdata = socket});
    socket->fd = socket->open ? lws_get_socket_fd(socket->open) : -1;
    return socket->open;
}

void web_socket_flush(WebSocket *socket) {
    if (socket->outgoing->count) lws_callback_on_writable(socket->open);
}
