#include "bench/realtime/web_socket.h"

#include <string.h>

enum {
    NEVER_WAIT = -1
};

struct lws_context *web_socket_context(const struct lws_protocols *protocols) {
    lws_set_log_level(0, NULL);
    /* An empty proxy, or libwebsockets would take one from the environment even for loopback. */
    return lws_create_context(&(struct lws_context_creation_info){
        .port = CONTEXT_PORT_NO_LISTEN, .protocols = protocols, .http_proxy_address = ""});
}

struct lws *web_socket_dial(struct lws_context *context, Address gateway, void *user) {
    AddressText host = address_text(gateway), ip = host;
    *strchr(ip.text, ':') = '\0';
    return lws_client_connect_via_info(
        &(struct lws_client_connect_info){.context = context,
                                          .address = ip.text,
                                          .port = gateway.port,
                                          .host = host.text,
                                          .path = "/",
                                          .protocol = WEB_SOCKET_SUBPROTOCOL,
                                          .userdata = user});
}

void web_socket_serve(struct lws_context *context) {
    lws_service(context, NEVER_WAIT);
}

bool web_socket_write_next(struct lws *socket, Queue *frames, Buffer *scratch) {
    if (!frames->count) return true;
    Bytes frame = queue_pop(frames);
    scratch->size = 0;
    uint8_t *payload = buffer_extend(scratch, LWS_PRE + frame.size) + LWS_PRE;
    memcpy(payload, frame.data, frame.size);
    return lws_write(socket, payload, frame.size, LWS_WRITE_TEXT) >= 0;
}
