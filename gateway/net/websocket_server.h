/* The WebSockets: libwebsockets, and a Browser for each. */
#pragma once

#include "gateway/browser/browser.h"
#include "gateway/browser/places.h"
#include "gateway/net/acceptor.h"
#include "gateway/net/webtransport_server.h"
#include "gateway/routing/router.h"
#include "support/memory.h"

#include <uv.h>

typedef struct Connection Connection;

/* Apart from its connection, so that passing over those that are not due touches little memory. */
typedef struct ScheduledUpdate {
    Connection *connection;
    Micros update_at;
} ScheduledUpdate;

typedef struct WebSocketServer {
    /* The owner sets these. */
    Router *router;
    Acceptor *acceptor;
    Places places;
    WebTransportServer *webtransport;

    bool has_sent; /* To the transport, since the owner last cleared this. */
    bool stopping;
    TcpClient *arriving;
    ARRAY(ScheduledUpdate) connections;
    ARRAY(Connection *) delivered; /* They may have something to write. */
    SharedScratch shared;
    Buffer frame; /* With the room that libwebsockets needs in front. */
    struct lws_context *context;
    struct lws_vhost *vhost;
} WebSocketServer;

bool websocket_server_start(WebSocketServer *server, uv_loop_t *loop, Failure *failure);

/* Takes over a client that has asked for a WebSocket, and answers its request. */
void websocket_server_adopt(WebSocketServer *server, TcpClient *client, Bytes request);

/* Hands a transport event to the browser whose peer it is. Frames are written in batches, since the
 * kernel's TCP pushes our own code out of the cache. So call websocket_server_write after the last
 * event, before the loop goes on. */
void websocket_server_deliver(WebSocketServer *server, const TransportEvent *event, Micros now);
void websocket_server_write(WebSocketServer *server, Micros now);

/* For a browser that WebTransport has heard from, or has lost. */
void websocket_server_serve(WebSocketServer *server, Browser *browser, Micros now);

void websocket_server_update(WebSocketServer *server, Micros now);

/* Ending takes three steps, with the loop running in between. */
void websocket_server_dismiss_all(WebSocketServer *server, Micros now);
void websocket_server_close(WebSocketServer *server);
void websocket_server_free(WebSocketServer *server);
