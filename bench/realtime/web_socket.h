/* What the benchmark's WebSocket clients share of libwebsockets. */
#pragma once

#include "support/address.h"
#include "support/queue.h"

#include <libwebsockets.h>

#define WEB_SOCKET_SUBPROTOCOL "freshet.v1"

/* Both return NULL after a failure. */
struct lws_context *web_socket_context(const struct lws_protocols *protocols);
struct lws *web_socket_dial(struct lws_context *context, Address gateway, void *user);

/* Never waits. */
void web_socket_serve(struct lws_context *context);

/* Writes the first of `frames`, if there is one. False if the socket has failed. */
bool web_socket_write_next(struct lws *socket, Queue *frames, Buffer *scratch);
