#include "gateway/net/websocket_server.h"

#include "gateway/browser/close_frame.h"
#include "gateway/browser/dialect.h"
#include "gateway/freshet/sync_queue.h"
#include "gateway/net/listener.h"
#include "protocol/bounds.h"
#include "protocol/message.h"
#include "support/log.h"

#include <libwebsockets.h>
#include <string.h>
#include <sys/socket.h>

#define DRAIN_TIMEOUT SECONDS(30) /* For a browser that has ended to read what it is owed. */
#define IDLE_UPDATE_INTERVAL MILLIS(500)

enum {
    READ_BYTES = 4096,
    LAST_READS_MAX = 64,
    DELIVERED_MAX = SYNC_QUEUE_FRAMES_MAX, /* So that waiting here costs no browser a sync. */
    WSI_PREFETCHED_BYTES = 16 * CACHE_LINE_BYTES,
    WRITE_BYTES_MAX = 1024 * 1024, /* By default each send() is cut to READ_BYTES. */
};

typedef enum Phase {
    PHASE_OPEN,
    PHASE_DRAINED, /* Only the close frame is left to send. */
    PHASE_CLOSING  /* libwebsockets does the rest. */
} Phase;

/* libwebsockets allocates and frees these. */
struct Connection {
    struct lws *wsi;
    TcpClient *client;
    Browser *browser;
    Place place;
    WebTransport webtransport;
    size_t index;
    size_t unchecked_bytes; /* Written since the socket last said that it had room. */
    Phase phase;
    bool paused, awaits_writable;
    bool left_partial; /* libwebsockets kept part of the last frame, to write it unasked. */
};

static TcpClient *client_of(struct lws *wsi) {
    return lws_get_opaque_user_data(wsi);
}

/* Tells libwebsockets what the browser now waits for. Each change costs a system call. */
static void follow_browser(WebSocketServer *server, Connection *connection, Micros now) {
    places_review(&server->places, &connection->place, now);
    webtransport_serve(server->webtransport, &connection->webtransport, now);
    if (!browser_is_idle(connection->browser))
        server->connections.items[connection->index].update_at = now;
    if (connection->browser->ended) tcp_client_cut_off_by(connection->client, now + DRAIN_TIMEOUT);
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

/* The game goes on, so to the libraries this is a lost link, and they resume. */
static void dismiss_for_stop(Connection *connection) {
    if (connection->browser->ended) return;
    browser_dismiss(connection->browser, LEAVE_RESUMABLE, CODE_LOST, "The gateway is stopping");
    connection->browser->close_code = CLOSE_GOING_AWAY;
}

/* A page cannot read why an upgrade failed, so these limits are told on the open WebSocket. */
static void on_open(WebSocketServer *server, Connection *connection, struct lws *wsi, Micros now) {
    TcpClient *client = client_of(wsi);
    *connection = (Connection){.wsi = wsi, .client = client, .index = server->connections.count};
    if (client->tunnel) tunnel_expect(client->tunnel); /* The answer to its request. */
    const Dialect *dialect = lws_get_protocol(wsi)->user;
    Browser *browser = browser_create(dialect, &server->shared, client->ip, now);
    browser->owner = connection;
    connection->browser = browser;
    connection->webtransport = (WebTransport){browser, .websocket = client};
    /* A client sends its secret only after the schema, which it then never gets. */
    if (client->is_exposed && dialect->can_resume)
        browser_refuse(browser, REFUSAL_PLAINTEXT);
    else
        places_take(&server->places, &connection->place, browser, now);
    if (!browser->ended) router_connect(server->router, browser, now);
    ARRAY_PUSH(server->connections, (ScheduledUpdate){connection, now});
    if (server->stopping) dismiss_for_stop(connection);
}

/* A tab sends its close frame and drops the socket at once, so TCP answers the state that is under
 * way with a reset. libwebsockets then gives the socket up, though the frame can still be read. */
static LeaveMode leave_mode_left_unread(const Connection *connection) {
    if (connection->browser->ended) return LEAVE_RESUMABLE;
    uint8_t tail[CLOSE_FRAME_BYTES_MAX + READ_BYTES];
    size_t size = 0;
    for (int reads = 0; reads < LAST_READS_MAX; reads++) {
        size_t kept = MIN(size, (size_t)CLOSE_FRAME_BYTES_MAX);
        memmove(tail, tail + size - kept, kept);
        ssize_t got =
            recv(lws_get_socket_fd(connection->wsi), tail + kept, READ_BYTES, MSG_DONTWAIT);
        if (got <= 0) return close_frame_leave_mode_at_end((Bytes){tail, kept});
        size = kept + (size_t)got;
    }
    return LEAVE_RESUMABLE;
}

static void on_closed(WebSocketServer *server, Connection *connection, Micros now) {
    server->connections.items[server->connections.count - 1].connection->index = connection->index;
    ARRAY_SWAP_REMOVE(server->connections, connection->index);
    browser_hang_up(connection->browser, leave_mode_left_unread(connection));
    places_review(&server->places, &connection->place, now);
    webtransport_serve(server->webtransport, &connection->webtransport, now);
    browser_destroy(connection->browser);
    connection->browser = NULL;
}

static void on_closing(Connection *connection, LeaveMode mode) {
    browser_hang_up(connection->browser, mode);
    connection->phase = PHASE_CLOSING;
}

static void on_piece(Connection *connection, Bytes bytes, Micros now) {
    FramePiece piece = {.bytes = bytes,
                        .binary = lws_frame_is_binary(connection->wsi),
                        .last = lws_is_final_fragment(connection->wsi)};
    browser_receive(connection->browser, piece, now);
}

/* RFC 6455's header for a whole binary frame below 64 KiB, in the room before its payload. */
static Bytes add_binary_header(uint8_t *payload, size_t size_bytes) {
    enum {
        FINAL_BINARY = 0x82,
        LONG_LENGTH = 126
    };
    const uint8_t header[] = {FINAL_BINARY, (uint8_t)MIN(size_bytes, (size_t)LONG_LENGTH),
                              (uint8_t)(size_bytes >> 8), (uint8_t)size_bytes};
    size_t header_bytes = size_bytes < LONG_LENGTH ? 2 : sizeof header;
    return (Bytes){memcpy(payload - header_bytes, header, header_bytes), header_bytes + size_bytes};
}

/* libwebsockets keeps whatever the kernel does not take, so a short write is no error. */
static bool write_frame(WebSocketServer *server, Connection *connection, Outgoing frame) {
    struct lws *wsi = connection->wsi;
    server->shared.counters.sent_bytes += frame.bytes.size;
    server->frame.size = 0;
    uint8_t *payload = buffer_extend(&server->frame, LWS_PRE + frame.bytes.size) + LWS_PRE;
    memcpy(payload, frame.bytes.data, frame.bytes.size);
    Tunnel *tunnel = connection->client->tunnel;
    if (tunnel && frame.type == OUTGOING_BINARY && !connection->left_partial &&
        tunnel_write(tunnel, add_binary_header(payload, frame.bytes.size)))
        return true;
    if (tunnel) tunnel_expect(tunnel);
    int form = frame.type == OUTGOING_BINARY ? LWS_WRITE_BINARY : LWS_WRITE_TEXT;
    int kind = frame.type == OUTGOING_PING
                   ? LWS_WRITE_PING
                   : lws_write_ws_flags(form, !frame.continues, !frame.has_more);
    int written = lws_write(wsi, payload, frame.bytes.size, (enum lws_write_protocol)kind);
    connection->left_partial = tunnel && lws_partial_buffered(wsi);
    return written >= 0;
}

/* Asking costs a system call, and the kernel takes far more than a slow browser should be sent. */
static bool has_room(Connection *connection) {
    if (lws_partial_buffered(connection->wsi)) return false;
    if (connection->unchecked_bytes < UNSENT_BYTES_MAX) return true;
    if (lws_send_pipe_choked(connection->wsi)) return false;
    connection->unchecked_bytes = 0;
    return true;
}

/* This does not wait for libwebsockets' callback, which costs more system calls than the write. */
static void write_what_fits(WebSocketServer *server, Connection *connection, Micros now) {
    while (connection->phase == PHASE_OPEN && !connection->awaits_writable &&
           browser_has_output(connection->browser, now) && has_room(connection)) {
        Outgoing frame = browser_next_frame(connection->browser, now);
        if (frame.type == OUTGOING_NOTHING) return;
        connection->unchecked_bytes += frame.bytes.size;
        if (frame.type != OUTGOING_CLOSE && write_frame(server, connection, frame)) continue;
        connection->phase = PHASE_DRAINED;
        server->connections.items[connection->index].update_at = now;
    }
}

static void on_writable(WebSocketServer *server, Connection *connection, Micros now) {
    connection->awaits_writable = false;
    connection->unchecked_bytes = 0;
    write_what_fits(server, connection, now);
}

static int on_websocket(WebSocketServer *server, struct lws *wsi, enum lws_callback_reasons reason,
                        Connection *connection, Bytes bytes) {
    Micros now = clock_now();
    if (reason == LWS_CALLBACK_ESTABLISHED) on_open(server, connection, wsi, now);
    if (!connection || !connection->browser) return 0; /* Its handshake failed. */
    server->has_sent |= reason != LWS_CALLBACK_SERVER_WRITEABLE;
    switch (reason) {
    case LWS_CALLBACK_RECEIVE: on_piece(connection, bytes, now); break;
    case LWS_CALLBACK_RECEIVE_PONG: browser_on_pong(connection->browser, bytes, now); break;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        on_closing(connection, close_frame_leave_mode(bytes));
        break;
    case LWS_CALLBACK_WS_SERVER_DROP_PROTOCOL:
        on_closing(connection, leave_mode_left_unread(connection));
        break;
    case LWS_CALLBACK_CLOSED: on_closed(server, connection, now); return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE: on_writable(server, connection, now); break;
    default: break;
    }
    follow_browser(server, connection, now);
    return 0;
}

static int on_callback(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                       size_t length) {
    WebSocketServer *server = lws_context_user(lws_get_context(wsi));
    switch (reason) {
    case LWS_CALLBACK_SERVER_NEW_CLIENT_INSTANTIATED:
        lws_set_opaque_user_data(wsi, server->arriving);
        server->arriving = NULL;
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        if (client_of(wsi)) tcp_client_release(client_of(wsi));
        lws_set_opaque_user_data(wsi, NULL);
        return 0;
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

/* The first also gets the WebSockets that name no subprotocol. */
static const struct lws_protocols PROTOCOLS[] = {PROTOCOL("classic", &CLASSIC_DIALECT),
                                                 PROTOCOL("freshet.v1", &V1_DIALECT),
                                                 PROTOCOL("freshet.v2", &V2_DIALECT),
                                                 {.name = NULL}};

static void log_library(int level, const char *line) {
    (void)level;
    log_debug("libwebsockets: %.*s", (int)strcspn(line, "\n"), line);
}

bool websocket_server_start(WebSocketServer *server, uv_loop_t *loop, Failure *failure) {
    /* Its own keepalive walks a list of all connections at each pong. */
    static const lws_retry_bo_t no_keepalive = {0};
    const struct lws_context_creation_info options = {
        .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                   LWS_SERVER_OPTION_VALIDATE_UTF8,
        .foreign_loops = (void *[]){loop},
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = PROTOCOLS,
        .retry_and_idle_policy = &no_keepalive,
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

/* The library closes a socket that it cannot take. It may open the WebSocket before it returns. */
void websocket_server_adopt(WebSocketServer *server, TcpClient *client, Bytes request) {
    server->arriving = client;
    lws_adopt_socket_vhost_readbuf(server->vhost, client->plain_fd, (const char *)request.data,
                                   request.size);
    if (server->arriving) tcp_client_release(client);
    server->arriving = NULL;
}

static void serve(WebSocketServer *server, Connection *connection, Micros now) {
    if (connection->browser->target) router_follow(server->router, connection->browser, now);
    write_what_fits(server, connection, now);
    follow_browser(server, connection, now);
}

void websocket_server_serve(WebSocketServer *server, Browser *browser, Micros now) {
    server->has_sent = true;
    serve(server, browser->owner, now);
}

void websocket_server_deliver(WebSocketServer *server, const TransportEvent *event, Micros now) {
    Browser *browser = router_deliver(server->router, event, now);
    if (browser) ARRAY_PUSH(server->delivered, browser->owner);
    if (server->delivered.count == DELIVERED_MAX) websocket_server_write(server, now);
}

void websocket_server_write(WebSocketServer *server, Micros now) {
    Connection **all = server->delivered.items;
    for (size_t i = 0; i < server->delivered.count; i++) prefetch(all[i], sizeof *all[i]);
    for (size_t i = 0; i < server->delivered.count; i++) {
        if (i + 1 < server->delivered.count) {
            prefetch(all[i + 1]->wsi, WSI_PREFETCHED_BYTES);
            prefetch(all[i + 1]->client, sizeof(TcpClient));
        }
        serve(server, all[i], now);
    }
    server->delivered.count = 0;
}

/* Not by returning -1 from the writable callback: on libuv, a debug build of libwebsockets such as
 * Debian's then closes twice, and the second time drops the close frame. */
static void send_close_frame(Connection *connection) {
    on_closing(connection, leave_mode_left_unread(connection));
    lws_close_reason(connection->wsi, (enum lws_close_status)connection->browser->close_code, NULL,
                     0);
    lws_set_timeout(connection->wsi, PENDING_TIMEOUT_CLOSE_SEND, LWS_TO_KILL_SYNC);
}

void websocket_server_update(WebSocketServer *server, Micros now) {
    /* Backwards, because closing may remove the connection at once. */
    for (size_t i = server->connections.count; i-- > 0;) {
        ScheduledUpdate *entry = &server->connections.items[i];
        if (now < entry->update_at) continue;
        Connection *connection = entry->connection;
        entry->update_at = now + IDLE_UPDATE_INTERVAL;
        browser_update(connection->browser, now);
        serve(server, connection, now);
        if (connection->phase == PHASE_DRAINED) send_close_frame(connection);
    }
}

void websocket_server_dismiss_all(WebSocketServer *server, Micros now) {
    server->stopping = true;
    servers_stop_watching(&server->router->servers);
    for (size_t i = 0; i < server->connections.count; i++) {
        dismiss_for_stop(server->connections.items[i].connection);
        follow_browser(server, server->connections.items[i].connection, now);
    }
}

/* On a loop that is not its own, a context is destroyed twice: first its handles, and when the loop
 * has closed those, its memory. */

void websocket_server_close(WebSocketServer *server) {
    lws_context_destroy(server->context);
}

void websocket_server_free(WebSocketServer *server) {
    lws_context_destroy(server->context);
    places_free(&server->places);
    shared_scratch_free(&server->shared);
    buffer_free(&server->frame);
    free(server->connections.items);
    free(server->delivered.items);
}
