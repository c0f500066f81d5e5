/* Every request starts here, in libmicrohttpd. One for a file is answered, and one for a WebSocket
 * takes its socket elsewhere. libwebsockets could read requests too, but it treats a path as a
 * form's data, and so loses each "+", "&" and ";" in a file's name. */
#pragma once

#include "gateway/net/acceptor.h"
#include "gateway/net/pages.h"

typedef struct HttpServer {
    /* The owner sets these. The callback holds the client, and has yet to answer `request`. */
    Pages pages;
    void (*on_websocket)(void *context, TcpClient *client, Bytes request);
    void *context;

    struct MHD_Daemon *daemon;
    TcpClient *arriving;
    uv_poll_t readable;
    uv_timer_t timer;
    uv_idle_t busy;
} HttpServer;

bool http_server_start(HttpServer *server, uv_loop_t *loop, Failure *failure);
void http_server_adopt(HttpServer *server, TcpClient *client);

/* The server's memory must last until the loop has ended. */
void http_server_stop(HttpServer *server);
