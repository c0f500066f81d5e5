/* The benchmark's freshet.v1 WebSockets, on libwebsockets. */
#pragma once

#include "support/address.h"
#include "support/containers/queue.h"

/* Sockets in one context are served together. */
typedef struct lws_context WebContext;

/* Set the first four members, and zero the rest. */
typedef struct WebSocket {
    void *owner;
    void (*on_frame)(void *owner, Buffer *frame);
    void (*on_end)(void *owner);
    Queue *outgoing;

    struct lws *open; /* NULL once it has ended. */
    int fd;
    Buffer incoming, scratch;
} WebSocket;

WebContext *web_context_create(Failure *failure);
void web_context_destroy(WebContext *context); /* It ends its sockets. */
void web_context_serve(WebContext *context);   /* It never waits. */

bool web_socket_dial(WebSocket *socket, WebContext *context, Address gateway);

/* Asks the context to write the outgoing frames, one each time that it is served. */
void web_socket_flush(WebSocket *socket);
