#include "support/program/admin_http.h"

#include "support/memory.h"

#include <errno.h>
#include <jansson.h>
#include <microhttpd.h>
#include <string.h>
#include <strings.h>

#define REQUEST_TIMEOUT SECONDS(10)

enum {
    CONNECTIONS_MAX = 64,
    CONNECTIONS_PER_ADDRESS_MAX = 16,
    HEADER_BYTES_MAX = 16 * 1024,
    IDLE_SECONDS_MAX = 5
};

typedef struct MHD_Connection Client;

/* The library's own timeout starts again with each byte, so it never ends a trickle. */
typedef struct Deadline {
    Client *client;
    Micros at;
} Deadline;

typedef struct LaterReply {
    AdminReply reply; /* First, so that the handler's reply is also this. */
    bool is_finished, is_abandoned;
} LaterReply;

/* A request that has been admitted. */
typedef struct Exchange {
    Buffer body;
    size_t body_bytes_max;
    LaterReply *later;
} Exchange;

struct AdminHttp {
    AdminHttpOptions options;
    struct MHD_Daemon *daemon;
    ARRAY(Deadline) deadlines; /* Of those who owe a request. */
    ARRAY(Client *) pending;   /* Suspended. */
};

static void end_deadline(AdminHttp *http, const Client *client) {
    for (size_t i = http->deadlines.count; i-- > 0;)
        if (http->deadlines.items[i].client == client) ARRAY_SWAP_REMOVE(http->deadlines, i);
}

static void start_deadline(AdminHttp *http, Client *client) {
    end_deadline(http, client);
    ARRAY_PUSH(http->deadlines, (Deadline){client, clock_now() + http->options.request_timeout});
}

static void cut_off_slow_clients(const AdminHttp *http) {
    for (size_t i = 0; i < http->deadlines.count; i++) {
        Deadline deadline = http->deadlines.items[i];
        if (clock_now() < deadline.at) continue;
        int fd =
            MHD_get_connection_info(deadline.client, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
        shutdown(fd, SHUT_RDWR); /* The library sees a hang-up, and cleans up as usual. */
    }
}

static void resume_pending(AdminHttp *http) {
    while (http->pending.count) MHD_resume_connection(http->pending.items[--http->pending.count]);
}

void admin_reply_error(AdminReply *reply, AdminStatus status, const char *text) {
    json_t *error = json_pack("{ss}", "error", text); /* NULL for text that is not UTF-8. */
    char *json = json_dumps(error, JSON_COMPACT);
    reply->status = status;
    reply->body.size = 0;
    buffer_printf(&reply->body, "%s\n", json ? json : "{\"error\":\"the request is not UTF-8\"}");
    free(json);
    json_decref(error);
}

AdminReply *admin_reply_later(AdminReply *reply) {
    LaterReply *later = NEW(LaterReply);
    later->reply = *reply;
    reply->later = later;
    return &later->reply;
}

static void free_if_unused(LaterReply *later) {
    if (!later->is_finished || !later->is_abandoned) return;
    buffer_free(&later->reply.body);
    free(later);
}

void admin_reply_finish(AdminReply *later) {
    ((LaterReply *)later)->is_finished = true;
    free_if_unused((LaterReply *)later);
}

static const char *header(Client *client, const char *name) {
    return MHD_lookup_connection_value(client, MHD_HEADER_KIND, name);
}

/* The time depends on the length of the guess, and not on how much of it is right. */
static bool is_token(const char *guess, const char *token) {
    size_t guess_bytes = strlen(guess), token_bytes = strlen(token);
    volatile size_t difference = guess_bytes ^ token_bytes;
    for (size_t i = 0; i < guess_bytes; i++) difference |= guess[i] ^ token[i % token_bytes];
    return !difference;
}

static bool bears_token(Client *client, const char *token) {
    static const char scheme[] = "Bearer ";
    const char *given = header(client, "Authorization");
    return given && !strncasecmp(given, scheme, strlen(scheme)) &&
           is_token(given + strlen(scheme), token);
}

/* Browsers add these headers, and a page cannot take them off. "none" is the address bar. */
static bool comes_from_page(Client *client) {
    const char *site = header(client, "Sec-Fetch-Site");
    return header(client, "Origin") || (site && strcmp(site, "none") != 0);
}

static bool is_for_outsiders(const AdminHttp *http, const char *path) {
    for (const AdminRoute *route = http->options.routes; route->method; route++)
        if (!strcmp(route->path, path)) return route->is_for_outsiders;
    return false;
}

/* Returns how long its body may be, or 0 with a refusal. */
static size_t admit(const AdminHttp *http, Client *client, const char *path, AdminReply *reply) {
    bool is_outsider = is_for_outsiders(http, path);
    const char *token = is_outsider ? http->options.request_token : http->options.token;
    const char *length = header(client, "Content-Length");
    size_t bytes_max = is_outsider ? ADMIN_OUTSIDER_BODY_BYTES_MAX : ADMIN_BODY_BYTES_MAX;
    /* A page whose domain has been pointed at 127.0.0.1 still sends that domain as the Host. */
    const char *host = header(client, "Host");
    Failure text;
    if (comes_from_page(client)) {
        admin_reply_error(reply, ADMIN_FORBIDDEN, "web pages may not use the admin port");
    } else if (is_outsider && !token) {
        admin_reply_error(reply, ADMIN_FORBIDDEN, "the server needs --request-token for this");
    } else if (token && !bears_token(client, token)) {
        failure_set(&text, "send the %s token as 'Authorization: Bearer TOKEN'",
                    is_outsider ? "request" : "admin");
        admin_reply_error(reply, ADMIN_UNAUTHORIZED, text.text);
    } else if (!token && host && !host_is_loopback(host)) {
        admin_reply_error(reply, ADMIN_FORBIDDEN,
                          "without --admin-token, the Host must be localhost or 127.0.0.1");
    } else if (length && strtoull(length, NULL, 10) > bytes_max) {
        failure_set(&text, "the body is longer than %zu bytes", bytes_max);
        admin_reply_error(reply, ADMIN_TOO_LARGE, text.text);
    }
    return reply->status == ADMIN_OK ? bytes_max : 0;
}

static void dispatch(const AdminHttp *http, const char *method, const char *path, Bytes body,
                     AdminReply *reply) {
    if (!strcmp(method, "HEAD")) method = "GET";
    const AdminRoute *routes = http->options.routes;
    AdminStatus status = ADMIN_NOT_FOUND;
    for (const AdminRoute *route = routes; route->method; route++) {
        if (strcmp(route->path, path) != 0) continue;
        status = ADMIN_WRONG_METHOD;
        if (strcmp(route->method, method) != 0) continue;
        reply->detail = route->detail;
        route->handle(http->options.data, body, reply);
        return;
    }
    Buffer text = {0};
    buffer_append_text(&text, "no such route; there are");
    for (const AdminRoute *route = routes; route->method; route++)
        buffer_printf(&text, "%s %s %s", route == routes ? "" : ",", route->method, route->path);
    admin_reply_error(reply, status, buffer_text(&text));
    buffer_free(&text);
}

static enum MHD_Result send_reply(Client *client, AdminReply *reply) {
    struct MHD_Response *response =
        MHD_create_response_from_buffer(reply->body.size, reply->body.data, MHD_RESPMEM_MUST_COPY);
    buffer_free(&reply->body);
    if (!response) return MHD_NO;
    MHD_add_response_header(response, "Content-Type", reply->content_type);
    MHD_add_response_header(response, "Cache-Control", "no-store");
    MHD_add_response_header(response, "X-Content-Type-Options", "nosniff");
    if (reply->status == ADMIN_UNAUTHORIZED)
        MHD_add_response_header(response, "WWW-Authenticate", "Bearer");
    enum MHD_Result result = MHD_queue_response(client, reply->status, response);
    MHD_destroy_response(response);
    return result;
}

/* Called after the headers, for each part of the body, and at its end. MHD_NO hangs up. */
static enum MHD_Result on_request(void *data, Client *client, const char *path, const char *method,
                                  const char *version, const char *part, size_t *part_bytes,
                                  void **state) {
    (void)version;
    AdminHttp *http = data;
    AdminReply reply = {.status = ADMIN_OK, .content_type = "application/json"};
    Exchange *exchange = *state;
    if (!exchange) {
        size_t body_bytes_max = admit(http, client, path, &reply);
        if (!body_bytes_max) return send_reply(client, &reply);
        *state = exchange = NEW(Exchange);
        exchange->body_bytes_max = body_bytes_max;
        return MHD_YES;
    }
    if (*part_bytes) {
        if (exchange->body.size + *part_bytes > exchange->body_bytes_max) return MHD_NO;
        buffer_append(&exchange->body, part, *part_bytes);
        *part_bytes = 0;
        return MHD_YES;
    }
    end_deadline(http, client);
    if (!exchange->later) {
        dispatch(http, method, path, buffer_bytes(&exchange->body), &reply);
        exchange->later = reply.later;
        if (!reply.is_pending && !reply.later) return send_reply(client, &reply);
    }
    if (exchange->later && exchange->later->is_finished)
        return send_reply(client, &exchange->later->reply);
    ARRAY_PUSH(http->pending, client);
    MHD_suspend_connection(client);
    return MHD_YES;
}

static void on_request_end(void *data, Client *client, void **state,
                           enum MHD_RequestTerminationCode why) {
    (void)why;
    start_deadline(data, client);
    Exchange *exchange = *state;
    if (!exchange) return;
    if (exchange->later) {
        exchange->later->is_abandoned = true;
        free_if_unused(exchange->later);
    }
    buffer_free(&exchange->body);
    free(exchange);
    *state = NULL;
}

static void on_connection(void *http, Client *client, void **state,
                          enum MHD_ConnectionNotificationCode news) {
    (void)state;
    if (news == MHD_CONNECTION_NOTIFY_STARTED) start_deadline(http, client);
    if (news == MHD_CONNECTION_NOTIFY_CLOSED) end_deadline(http, client);
}

bool admin_http_check(Address listen, const char *token, Failure *failure) {
    if (!token && !ip_is_loopback(listen.ip))
        return fail(failure, "--admin %s is not on loopback, so it needs --admin-token",
                    address_text(listen).text);
    return admin_http_check_token("--admin-token", token, failure);
}

bool admin_http_check_token(const char *flag, const char *token, Failure *failure) {
    if (token && strlen(token) < ADMIN_TOKEN_BYTES_MIN)
        return fail(failure, "%s needs %d characters or more", flag, ADMIN_TOKEN_BYTES_MIN);
    for (const char *at = token; at && *at; at++)
        if (*at <= ' ' || *at > '~')
            return fail(failure, "%s takes printable ASCII without spaces", flag);
    return true;
}

AdminHttp *admin_http_open(const AdminHttpOptions *options, Failure *failure) {
    if (!admin_http_check(options->listen, options->token, failure)) return NULL;
    Address bound = options->listen;
    /* We listen ourselves, because the library does not say why it could not. */
    int listener = address_listen(&bound, CONNECTIONS_MAX);
    if (listener < 0) {
        failure_set(failure, "cannot open the admin port %s: %s", address_text(bound).text,
                    strerror(errno));
        return NULL;
    }

    AdminHttp *http = NEW(AdminHttp);
    http->options = *options;
    http->options.listen = bound;
    if (!options->request_timeout) http->options.request_timeout = REQUEST_TIMEOUT;
    struct MHD_OptionItem settings[] = {
        {MHD_OPTION_LISTEN_SOCKET, listener, NULL},
        {MHD_OPTION_CONNECTION_LIMIT, CONNECTIONS_MAX, NULL},
        {MHD_OPTION_PER_IP_CONNECTION_LIMIT, CONNECTIONS_PER_ADDRESS_MAX, NULL},
        {MHD_OPTION_CONNECTION_MEMORY_LIMIT, HEADER_BYTES_MAX, NULL},
        {MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS_MAX, NULL},
        {MHD_OPTION_END, 0, NULL},
    };
    /* AUTO is epoll where there is one: select() cannot take a busy gateway's descriptors. */
    http->daemon =
        MHD_start_daemon(MHD_USE_AUTO | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, on_request, http,
                         MHD_OPTION_ARRAY, settings, MHD_OPTION_NOTIFY_COMPLETED, on_request_end,
                         http, MHD_OPTION_NOTIFY_CONNECTION, on_connection, http, MHD_OPTION_END);
    if (http->daemon) return http;
    failure_set(failure, "cannot serve HTTP on the admin port %s", address_text(bound).text);
    free(http);
    return NULL;
}

Address admin_http_address(const AdminHttp *http) {
    return http->options.listen;
}

/* A run takes each connection one step further, and a request needs a few. */
void admin_http_serve(AdminHttp *http) {
    const int runs_max = 4;
    MHD_UNSIGNED_LONG_LONG wait_ms;
    resume_pending(http);
    cut_off_slow_clients(http);
    for (int run = 0; run < runs_max; run++) {
        MHD_run(http->daemon);
        if (MHD_get_timeout(http->daemon, &wait_ms) == MHD_NO) return; /* Nobody is connected. */
    }
}

void admin_http_close(AdminHttp *http) {
    if (!http) return;
    resume_pending(http);
    MHD_stop_daemon(http->daemon);
    free(http->pending.items);
    free(http->deadlines.items);
    free(http);
}
