/* The benchmark's freshet.v2 WebSockets, on libwebsockets. */
#pragma once

#include "protocol/sync/ack.h"
#include "support/address.h"
#include "support/containers/queue.h"

#define TEXT_NO_WEB_SOCKET "no WebSocket to the gateway"

/* Sockets in one context are served together. */
typedef struct lws_context WebContext;

/* Set the first two members, and zero the rest. */
typedef struct WebSocket {
    void (*on_frame)(void *owner, Buffer *frame); /* NULL for a frame says that it has ended. */
    void *owner;

    struct lws *open; /* NULL once it has ended. */
    int fd;
    Queue outgoing;
    Buffer incoming, scratch;
} WebSocket;

WebContext *web_context_create(Failure *failure);
void web_context_destroy(WebContext *context); /* It ends its sockets. */
void web_context_serve(WebContext *context);   /* It never waits. */

void web_socket_dial(WebSocket *socket, WebContext *context, Address gateway);

/* One frame is written each time that the context is served. Each returns the frame's size. */
size_t web_socket_send(WebSocket *socket, const char *format, ...) PRINTF_LIKE(2);
size_t web_socket_send_ack(WebSocket *socket, const Ack *ack);

/* Text or binary. The message lasts until the decoder is used again. */
bool web_message_decode(Bytes frame, Decoder *decoder, Message *message);
