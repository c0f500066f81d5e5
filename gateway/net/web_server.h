/* The side that faces browsers: libwebsockets, and a Browser for each of its WebSockets. */
#pragma once

#include "gateway/browser.h"
#include "gateway/gzip_cache.h"
#include "gateway/net/door.h"
#include "gateway/net/tls.h"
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
    const Site *site;
    Switchboard *board;
    size_t browsers_max;
    Tls *tls; /* NULL for plain HTTP. */

    bool has_sent; /* To the transport, since the owner last cleared this. */
    bool stopping;
    Door door;
    GzipCache gzip_cache;
    ARRAY(Seat) connections;
    Commons commons;
    Buffer frame; /* With the room that libwebsockets needs in front. */
    struct lws_context *context;
    struct lws_vhost *vhost;
} WebServer;

bool web_server_start(WebServer *server, const DoorOptions *door, uv_loop_t *loop,
                      Failure *failure);

/* Takes over a socket that has just been accepted. */
void web_server_adopt(WebServer *server, int fd, ClientIp from);

/* Hands a transport event to the browser whose peer it is. */
void web_server_deliver(WebServer *server, const TransportEvent *event, Micros now);
void web_server_update(WebServer *server, Micros now);

/* Ending takes three steps, with the loop running in between. */
void web_server_dismiss_all(WebServer *server, Micros now);
void web_server_close(WebServer *server);
void web_server_free(WebServer *server);
