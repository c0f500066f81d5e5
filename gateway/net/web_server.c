#include "gateway/net/web_server.h"

#include "gateway/dialect.h"
#include "gateway/net/http.h"
#include "protocol/message.h"
#include "support/log.h"

#include <string.h>

enum {
    READ_BYTES = 4096,
    WRITE_BYTES_MAX = 1024 * 1024, /* Or else each send() is cut to READ_BYTES. */
    REQUEST_BYTES_MAX = 16 * 1024, /* Other programs on the same host may have left cookies. */
};

typedef enum Phase {
    PHASE_OPEN,
    PHASE_SAID_ALL, /* Only the close frame is left to send. */
    PHASE_CLOSING   /* libwebsockets does the rest. */
} Phase;

/* libwebsockets allocates and frees these. */
struct Connection {
    struct lws *wsi;
    Browser *browser;
    size_t index;
    Phase phase;
    bool paused, awaits_writable;
};

/* Tells libwebsockets what the browser now waits for. Each change costs a system call. */
static void follow_browser(Connection *connection, Micros now) {
    if (connection->paused == browser_wants_input(connection->browser)) {
        connection->paused = !connection->paused;
        lws_rx_flow_control(connection->wsi, !connection->paused);
    }
    if (connection->awaits_writable || connection->phase != PHASE_OPEN ||
        !browser_has_output(connection->browser, now))
        return;
    connection->awaits_writable = true;
    lws_callback_on_writable(connection->wsi);
}

static void dismiss_for_stop(Connection *connection) {
    browser_dismiss(connection->browser, PARTING_FOR_GOOD, CODE_STOPPING,
                    "The gateway is stopping");
}

static void on_open(WebServer *server, Connection *connection, struct lws *wsi, Micros now) {
    bool has_room = server->connections.count < server->browsers_max;
    Peer *peer = has_room ? transport_connect(server->transport, server->game_server, now) : NULL;
    if (peer) peer_set_data(peer, connection);
    const Dialect *dialect = lws_get_protocol(wsi)->user;
    *connection = (Connection){.wsi = wsi,
                               .browser = browser_create(dialect, &server->commons, peer, now),
                               .index = server->connections.count};
    ARRAY_PUSH(server->connections, connection);
    if (server->stopping) dismiss_for_stop(connection);
}

static void on_closed(WebServer *server, Connection *connection) {
    server->connections.items[server->connections.count - 1]->index = connection->index;
    ARRAY_SWAP_REMOVE(server->connections, connection->index);
    browser_destroy(connection->browser);
    connection->browser = NULL;
}

static void on_closing(Connection *connection, Parting parting) {
    browser_hang_up(connection->browser, parting);
    connection->phase = PHASE_CLOSING;
}

static void on_close_frame(Connection *connection, Bytes payload) {
    int status = payload.size >= 2 ? payload.data[0] << 8 | payload.data[1] : 0;
    bool leaves = status == LWS_CLOSE_STATUS_NORMAL || status == LWS_CLOSE_STATUS_GOINGAWAY;
    on_closing(connection, leaves ? PARTING_FOR_GOOD : PARTING_RESUMABLE);
}

static void on_piece(Connection *connection, Bytes bytes, Micros now) {
    FramePiece piece = {.bytes = bytes,
                        .binary = lws_frame_is_binary(connection->wsi),
                        .last = lws_is_final_fragment(connection->wsi)};
    browser_receive(connection->browser, piece, now);
}

/* libwebsockets keeps whatever the kernel does not take, so a short write is no error. */
static bool write_frame(WebServer *server, struct lws *wsi, Outgoing frame) {
    server->frame.size = 0;
    uint8_t *payload = buffer_extend(&server->frame, LWS_PRE + frame.bytes.size) + LWS_PRE;
    memcpy(payload, frame.bytes.data, frame.bytes.size);
    return lws_write(wsi, payload, frame.bytes.size,
                     frame.type == OUTGOING_PING ? LWS_WRITE_PING : LWS_WRITE_TEXT) >= 0;
}

/* False ends the connection. */
static bool on_writable(WebServer *server, Connection *connection, Micros now) {
    connection->awaits_writable = false;
    if (connection->phase != PHASE_OPEN) return true;
    do {
        Outgoing frame = browser_next_frame(connection->browser, now);
        if (frame.type == OUTGOING_CLOSE) connection->phase = PHASE_SAID_ALL;
        if (frame.type == OUTGOING_CLOSE || frame.type == OUTGOING_NOTHING) break;
        if (!write_frame(server, connection->wsi, frame)) return false;
    } while (browser_has_output(connection->browser, now) &&
             !lws_send_pipe_choked(connection->wsi));
    return true;
}

static int on_websocket(WebServer *server, struct lws *wsi, enum lws_callback_reasons reason,
                        Connection *connection, Bytes bytes) {
    Micros now = clock_now();
    if (reason == LWS_CALLBACK_ESTABLISHED) on_open(server, connection, wsi, now);
    if (!connection || !connection->browser) return 0; /* Its handshake failed. */
    server->has_sent |= reason != LWS_CALLBACK_SERVER_WRITEABLE;
    switch (reason) {
    case LWS_CALLBACK_RECEIVE: on_piece(connection, bytes, now); break;
    case LWS_CALLBACK_RECEIVE_PONG: browser_on_pong(connection->browser, bytes, now); break;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE: on_close_frame(connection, bytes); break;
    case LWS_CALLBACK_WS_SERVER_DROP_PROTOCOL: on_closing(connection, PARTING_RESUMABLE); break;
    case LWS_CALLBACK_CLOSED: on_closed(server, connection); return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        if (!on_writable(server, connection, now)) return -1;
        break;
    default: break;
    }
    follow_browser(connection, now);
    return 0;
}

static int on_callback(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                       size_t length) {
    WebServer *server = lws_context_user(lws_get_context(wsi));
    switch (reason) {
    case LWS_CALLBACK_HTTP: return http_answer(wsi, server->site, in);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE: return http_confirm_upgrade(wsi, in);
    case LWS_CALLBACK_ESTABLISHED:
    case LWS_CALLBACK_RECEIVE:
    case LWS_CALLBACK_RECEIVE_PONG:
    case LWS_CALLBACK_SERVER_WRITEABLE:
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
    case LWS_CALLBACK_WS_SERVER_DROP_PROTOCOL:
    case LWS_CALLBACK_CLOSED: return on_websocket(server, wsi, reason, user, (Bytes){in, length});
    default: return lws_callback_http_dummy(wsi, reason, user, in, length);
    }
}

#define PROTOCOL(subprotocol, dialect)                                                             \
    {                                                                                              \
        .name = (subprotocol), .callback = on_callback, .user = (void *)(dialect),                 \
        .per_session_data_size = sizeof(Connection), .rx_buffer_size = READ_BYTES,                 \
        .tx_packet_size = WRITE_BYTES_MAX                                                          \
    }

/* The first also gets plain HTTP, and the WebSockets that name no subprotocol. */
static const struct lws_protocols PROTOCOLS[] = {
    PROTOCOL("classic", &CLASSIC_DIALECT), PROTOCOL("freshet.v1", &V1_DIALECT), {.name = NULL}};

static void log_library(int level, const char *line) {
    (void)level;
    log_debug("libwebsockets: %.*s", (int)strcspn(line, "\n"), line);
}

bool web_server_start(WebServer *server, uv_loop_t *loop, Failure *failure) {
    /* Its own keepalive walks a list of all connections at each pong. */
    static const lws_retry_bo_t no_keepalive = {0};
    const struct lws_context_creation_info options = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_VALIDATE_UTF8,
        .foreign_loops = (void *[]){loop},
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = PROTOCOLS,
        .headers = HTTP_COMMON_HEADERS,
        .retry_and_idle_policy = &no_keepalive,
        .max_http_header_data = REQUEST_BYTES_MAX,
        .user = server,
        .pcontext = &server->context,
        .uid = -1,
        .gid = -1,
    };
    lws_set_log_level(LLL_ERR | LLL_WARN, log_library);
    server->context = lws_create_context(&options);
    if (server->context) server->vhost = lws_create_vhost(server->context, &options);
    return server->vhost ||
           fail(failure, "cannot start libwebsockets: is its libuv plugin installed?");
}

void web_server_adopt(WebServer *server, int fd) {
    lws_adopt_socket_vhost(server->vhost, fd); /* Closes it on failure. */
}

void web_server_deliver(const TransportEvent *event, Micros now) {
    Connection *connection = peer_data(event->peer);
    browser_on_server(connection->browser, event, now);
    follow_browser(connection, now);
}

/* Not by returning -1 from the writable callback: on libuv, a debug build of libwebsockets such as
 * Debian's then closes twice, and the second time drops the close frame. */
static void send_close_frame(Connection *connection) {
    on_closing(connection, PARTING_RESUMABLE);
    lws_close_reason(connection->wsi, LWS_CLOSE_STATUS_NORMAL, NULL, 0);
    lws_set_timeout(connection->wsi, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_SYNC);
}

void web_server_update(WebServer *server, Micros now) {
    /* Backwards, because closing may remove the connection at once. */
    for (size_t i = server->connections.count; i-- > 0;) {
        Connection *connection = server->connections.items[i];
        browser_update(connection->browser, now);
        follow_browser(connection, now);
        bool is_dead = connection->phase == PHASE_OPEN && browser_is_dead(connection->browser, now);
        if (connection->phase == PHASE_SAID_ALL || is_dead) send_close_frame(connection);
    }
}

void web_server_dismiss_all(WebServer *server, Micros now) {
    server->stopping = true;
    for (size_t i = 0; i < server->connections.count; i++) {
        dismiss_for_stop(server->connections.items[i]);
        follow_browser(server->connections.items[i], now);
    }
}

/* On a loop that is not its own, a context is destroyed twice: first its handles, and when the loop
 * has closed those, its memory. */

void web_server_close(WebServer *server) {
    lws_context_destroy(server->context);
}

void web_server_free(WebServer *server) {
    lws_context_destroy(server->context);
    commons_free(&server->commons);
    buffer_free(&server->frame);
    free(server->connections.items);
}
