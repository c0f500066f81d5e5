#include "gateway/net/http_server.h"

#include "support/address.h"

#include <limits.h>
#include <string.h>
#include <strings.h>

enum {
    /* For a request's headers and the answer's. Other programs on the host may leave cookies. */
    CONNECTION_BYTES_MAX = 32 * 1024,
    STALL_SECONDS_MAX = 60, /* For a download. The acceptor has the deadlines for requests. */
};

typedef struct HttpConnection {
    TcpClient *client;
    Buffer target; /* As it was sent: the library's own copy ends at a "%00". */
    bool has_headers, has_left;
} HttpConnection;

static HttpConnection *connection_of(Request *request) {
    return MHD_get_connection_info(request, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
}

typedef struct HeaderSearch {
    const char *name;
    Buffer *values;
} HeaderSearch;

static enum MHD_Result collect(void *data, enum MHD_ValueKind kind, const char *name,
                               const char *value) {
    (void)kind;
    const HeaderSearch *search = data;
    if (!strcasecmp(name, search->name))
        buffer_printf(search->values, "%s%s", search->values->size ? "," : "", value);
    return MHD_YES;
}

/* A header that is a list may come as several lines. */
static const char *read_list(Request *request, const char *name, Buffer *values) {
    values->size = 0;
    MHD_get_connection_values(request, MHD_HEADER_KIND, collect, &(HeaderSearch){name, values});
    return buffer_text(values);
}

/* Only what the WebSocket handshake itself needs. */
static void write_handshake(Request *request, Buffer *out) {
    static const char *const names[] = {"Sec-WebSocket-Key", "Sec-WebSocket-Version",
                                        "Sec-WebSocket-Protocol"};
    Buffer values = {0};
    buffer_append_text(out, "GET / HTTP/1.1\r\nHost: gateway\r\n"
                            "Connection: Upgrade\r\nUpgrade: websocket\r\n");
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (*read_list(request, names[i], &values))
            buffer_printf(out, "%s: %s\r\n", names[i], buffer_text(&values));
    buffer_append_text(out, "\r\n");
    buffer_free(&values);
}

static enum MHD_Result upgrade(HttpServer *server, Request *request, HttpConnection *connection) {
    Buffer text = {0};
    const UpgradeHeaders headers = {.host = request_header(request, "Host"),
                                    .origin = request_header(request, "Origin"),
                                    .forwarded_for = read_list(request, "X-Forwarded-For", &text)};
    enum MHD_Result result = MHD_NO; /* The library lets go of the socket. */
    if (!tcp_client_may_upgrade(connection->client, &headers)) {
        result = pages_refuse(request, MHD_HTTP_FORBIDDEN, REFUSALS[REFUSAL_ORIGIN].text);
    } else if (tcp_client_hand_over(connection->client)) {
        connection->has_left = true;
        text.size = 0;
        write_handshake(request, &text);
        server->on_websocket(server->context, connection->client, buffer_bytes(&text));
    }
    buffer_free(&text);
    return result;
}

/* Called after the headers, for each part of a body, and at the end. An answer before the end also
 * closes the connection. */
static enum MHD_Result on_request(void *data, Request *request, const char *path,
                                  const char *method, const char *version, const char *part,
                                  size_t *part_bytes, void **state) {
    (void)path, (void)version, (void)part, (void)state;
    HttpServer *server = data;
    HttpConnection *connection = connection_of(request);
    bool is_get = !strcmp(method, "GET");
    if (!is_get && strcmp(method, "HEAD") != 0)
        return pages_refuse(request, MHD_HTTP_METHOD_NOT_ALLOWED, "Only GET and HEAD are allowed");
    if (!connection->has_headers || *part_bytes) {
        connection->has_headers = true;
        *part_bytes = 0;
        return MHD_YES;
    }
    tcp_client_on_request(connection->client);
    /* Any other upgrade, such as to HTTP/2, is an offer that may be ignored. */
    if (is_get && !strcasecmp(request_header(request, "Upgrade"), "websocket"))
        return upgrade(server, request, connection);
    return pages_answer(&server->pages, request, buffer_text(&connection->target));
}

static void *on_request_line(void *server, const char *target, Request *request) {
    (void)server;
    HttpConnection *connection = connection_of(request);
    connection->has_headers = false;
    connection->target.size = 0;
    buffer_append_text(&connection->target, target ? target : "");
    return NULL;
}

static void on_request_end(void *server, Request *request, void **state,
                           enum MHD_RequestTerminationCode why) {
    (void)server, (void)state, (void)why;
    const HttpConnection *connection = connection_of(request);
    if (connection && !connection->has_left)
        tcp_client_await_request(connection->client, clock_now());
}

static void on_connection(void *data, Request *request, void **state,
                          enum MHD_ConnectionNotificationCode news) {
    (void)request;
    HttpServer *server = data;
    HttpConnection *connection =
        news == MHD_CONNECTION_NOTIFY_STARTED ? NEW(HttpConnection) : *state;
    if (news == MHD_CONNECTION_NOTIFY_STARTED) {
        connection->client = server->arriving;
        server->arriving = NULL;
        *state = connection;
        return;
    }
    tcp_client_release(connection->client);
    buffer_free(&connection->target);
    free(connection);
    *state = NULL;
}

static void run(HttpServer *server);

static void on_readable(uv_poll_t *readable, int status, int events) {
    (void)status, (void)events;
    run(readable->data);
}

static void on_timer(uv_timer_t *timer) {
    run(timer->data);
}

static void on_busy(uv_idle_t *busy) {
    run(busy->data);
}

/* A run takes each connection one step further, so a download never holds up the players. */
static void run(HttpServer *server) {
    MHD_run(server->daemon);
    MHD_UNSIGNED_LONG_LONG wait_ms;
    bool has_deadline = MHD_get_timeout(server->daemon, &wait_ms) == MHD_YES;
    if (has_deadline && !wait_ms) {
        uv_idle_start(&server->busy, on_busy);
        return;
    }
    uv_idle_stop(&server->busy);
    if (has_deadline) uv_timer_start(&server->timer, on_timer, wait_ms, 0);
}

bool http_server_start(HttpServer *server, uv_loop_t *loop, Failure *failure) {
    struct MHD_OptionItem settings[] = {
        {MHD_OPTION_CONNECTION_LIMIT, INT_MAX, NULL}, /* The acceptor has the limits. */
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES_MAX, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, STALL_SECONDS_MAX, NULL},
        {MHD_OPTION_SIGPIPE_HANDLED_BY_APP, true, NULL}, /* It allows sendfile. */
        {MHD_OPTION_END, 0, NULL},
    };
    /* With TURBO it closes a socket without shutting it down, so a WebSocket's copy lives on. */
    server->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_USE_NO_LISTEN_SOCKET | MHD_USE_TURBO, 0, NULL, NULL, on_request, server,
        MHD_OPTION_ARRAY, settings, MHD_OPTION_URI_LOG_CALLBACK, on_request_line, server,
        MHD_OPTION_NOTIFY_COMPLETED, on_request_end, server, MHD_OPTION_NOTIFY_CONNECTION,
        on_connection, server, MHD_OPTION_END);
    if (!server->daemon) return fail(failure, "cannot start libmicrohttpd");
    uv_poll_init(loop, &server->readable,
                 MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd);
    uv_timer_init(loop, &server->timer);
    uv_idle_init(loop, &server->busy);
    server->readable.data = server->timer.data = server->busy.data = server;
    uv_poll_start(&server->readable, UV_READABLE, on_readable);
    return true;
}

void http_server_adopt(HttpServer *server, TcpClient *client) {
    /* The library takes only its family from this, to know a socket pair from TCP. */
    SocketAddress own = {.size_bytes = sizeof own.v6};
    getsockname(client->plain_fd, &own.any, &own.size_bytes);
    server->arriving = client;
    MHD_add_connection(server->daemon, client->plain_fd, &own.any, own.size_bytes);
    run(server); /* Some versions start the connection only here. */
    if (server->arriving) tcp_client_release(client); /* It failed, and has closed the socket. */
    server->arriving = NULL;
}

void http_server_stop(HttpServer *server) {
    if (!server->daemon) return;
    uv_close((uv_handle_t *)&server->readable, NULL);
    uv_close((uv_handle_t *)&server->timer, NULL);
    uv_close((uv_handle_t *)&server->busy, NULL);
    MHD_stop_daemon(server->daemon);
    gzip_cache_free(&server->pages.gzip_cache);
}
