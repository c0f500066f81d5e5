/* The operator's HTTP port: on loopback, or anywhere behind a bearer token.
 *
 * It has no thread and never blocks. Handlers run inside admin_http_serve, so they may use whatever
 * belongs to the caller's loop. */
#pragma once

#include "support/address.h"
#include "support/buffer.h"
#include "support/clock.h"

#define ADMIN_SERVE_INTERVAL MILLIS(50)

enum {
    ADMIN_BODY_BYTES_MAX = 4096,
    ADMIN_OUTSIDER_BODY_BYTES_MAX = 65536,
    ADMIN_TOKEN_BYTES_MIN = 16
};

typedef enum AdminStatus {
    ADMIN_OK = 200,
    ADMIN_BAD_REQUEST = 400,
    ADMIN_UNAUTHORIZED = 401,
    ADMIN_FORBIDDEN = 403,
    ADMIN_NOT_FOUND = 404,
    ADMIN_WRONG_METHOD = 405,
    ADMIN_CONFLICT = 409,
    ADMIN_TOO_LARGE = 413,
    ADMIN_UNPROCESSABLE = 422,
    ADMIN_FAILED = 500,
    ADMIN_UNAVAILABLE = 503
} AdminStatus;

/* A handler gets an empty one, set to ADMIN_OK and JSON. */
typedef struct AdminReply {
    AdminStatus status;
    const char *content_type;
    Buffer body;
    bool is_pending; /* There is no answer yet: the next admin_http_serve asks the handler again. */
    const void *detail; /* The route's. */
    struct LaterReply *later;
} AdminReply;

typedef struct AdminRoute {
    const char *method; /* NULL ends the table. GET also answers HEAD. */
    const char *path;
    void (*handle)(void *data, Bytes body, AdminReply *reply);
    const void *detail;    /* For a handler that several routes share. */
    bool is_for_outsiders; /* It takes the request token and no other, and a longer body. */
} AdminRoute;

/* The token and the routes are borrowed. */
typedef struct AdminHttpOptions {
    Address listen;
    const char *token; /* NULL only on loopback. */
    const AdminRoute *routes;
    void *data;
    Micros request_timeout;    /* For a whole request, body and all (10 s). */
    const char *request_token; /* Without it, the routes for outsiders are closed. */
} AdminHttpOptions;

typedef struct AdminHttp AdminHttp;

/* Whether the address and the token may go together, in terms of --admin and --admin-token. For a
 * program that wants to report it as wrong usage; admin_http_open checks too. */
bool admin_http_check(Address listen, const char *token, Failure *failure);

bool admin_http_check_token(const char *flag, const char *token, Failure *failure); /* Or NULL. */

AdminHttp *admin_http_open(const AdminHttpOptions *options, Failure *failure);
Address admin_http_address(const AdminHttp *http);

/* Call it every ADMIN_SERVE_INTERVAL or more often. When idle it costs one system call. */
void admin_http_serve(AdminHttp *http);

/* Takes NULL. */
void admin_http_close(AdminHttp *http);

/* Makes the reply {"error": text}. */
void admin_reply_error(AdminReply *reply, AdminStatus status, const char *text);

/* For a handler that answers later: fill in the result in place of `reply`, and finish it once,
 * whether or not the client and the port are still there. */
AdminReply *admin_reply_later(AdminReply *reply);
void admin_reply_finish(AdminReply *later);
