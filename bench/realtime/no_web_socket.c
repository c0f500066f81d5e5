/* Without a context, nothing else here is ever called. */
#include "bench/realtime/web_socket.h"

const bool WEB_SOCKETS_ARE_BUILT = false;

WebContext *web_context_create(Failure *failure) {
    failure_set(failure, "this build has no gateway");
    return NULL;
}

void web_context_destroy(WebContext *context) {
    (void)context;
}

void web_context_serve(WebContext *context) {
    (void)context;
}

bool web_socket_dial(WebSocket *socket, WebContext *context, Address gateway) {
    (void)socket, (void)context, (void)gateway;
    return false;
}

void web_socket_flush(WebSocket *socket) {
    (void)socket;
}
