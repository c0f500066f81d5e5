/* The WebSockets: libwebsockets, and a Browser for each. */
#pragma once

#include "gateway/browser.h"
#include "gateway/net/door.h"
#include "gateway/places.h"
#include "gateway/switchboard.h"
#include "support/memory.h"

#include <uv.h>

typedef struct Connection Connection;

/* Apart from its connection, so that passing over those that are not due touches little memory. */
typedef struct Seat {
    Connection *connection;
    Micros update_at;
} Seat;

typedef struct WebServer {
    /* The owner sets these. */
    Switchboard *board;
    Door *door;
    Places places;

    bool has_sent; /* To the transport, since the owner last cleared this. */
    bool stopping;
    Visitor *arriving;
    ARRAY(Seat) connections;
    Commons commons;
    Buffer frame; /* With the room that libwebsockets needs in front. */
    struct lws_context *context;
    struct lws_vhost *vhost;
} WebServer;

bool web_server_start(WebServer *server, uv_loop_t *loop, Failure *failure);

/* Takes over a visitor that has asked for a WebSocket, and answers its request. */
void web_server_adopt(WebServer *server, Visitor *visitor, Bytes request);

/* Hands a transport event to the browser whose peer it is. */
void web_server_deliver(WebServer *server, const TransportEvent *event, Micros now);
void web_server_update(WebServer *server, Micros now);

/* Ending takes three steps, with the loop running in between. */
void web_server_dismiss_all(WebServer *server, Micros now);
void web_server_close(WebServer *server);
void web_server_free(WebServer *server);
