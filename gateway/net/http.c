#include "gateway/net/http.h"

#include <string.h>
#include <strings.h>

enum {
    HEADER_BYTES_MAX = 1024
};

const struct lws_protocol_vhost_options HTTP_COMMON_HEADERS[] = {
    {.name = "content-security-policy:",
     .value = "default-src 'self'; connect-src 'self' ws: wss:; object-src 'none'; "
              "base-uri 'none'; form-action 'self'; frame-ancestors 'self'",
     .next = &HTTP_COMMON_HEADERS[1]},
    {.name = "x-content-type-options:", .value = "nosniff"},
};

typedef struct Headers {
    uint8_t storage[LWS_PRE + HEADER_BYTES_MAX];
    uint8_t *start, *at, *end;
} Headers;

static void headers_start(Headers *headers) {
    memset(headers->storage, 0, sizeof headers->storage); /* They are searched as a string. */
    headers->start = headers->at = headers->storage + LWS_PRE;
    headers->end = headers->start + HEADER_BYTES_MAX - 1;
}

static bool add(struct lws *wsi, Headers *headers, enum lws_token_indexes name, const char *value) {
    return !lws_add_http_header_by_token(wsi, name, (const uint8_t *)value, (int)strlen(value),
                                         &headers->at, headers->end);
}

/* A browser may keep a file but must ask before each use, so it never mixes two versions. */
static bool add_caching(struct lws *wsi, Headers *headers, const SiteFile *file) {
    return add(wsi, headers, WSI_TOKEN_HTTP_CACHE_CONTROL, "no-cache") &&
           add(wsi, headers, WSI_TOKEN_HTTP_ETAG, file->etag);
}

static bool has_current_copy(struct lws *wsi, const SiteFile *file) {
    char etags[HEADER_BYTES_MAX];
    return lws_hdr_copy(wsi, etags, sizeof etags, WSI_TOKEN_HTTP_IF_NONE_MATCH) > 0 &&
           strstr(etags, file->etag);
}

static int send_not_modified(struct lws *wsi, const SiteFile *file) {
    Headers headers;
    headers_start(&headers);
    if (lws_add_http_header_status(wsi, HTTP_STATUS_NOT_MODIFIED, &headers.at, headers.end) ||
        !add_caching(wsi, &headers, file) ||
        lws_finalize_write_http_header(wsi, headers.start, &headers.at, headers.end))
        return -1;
    return lws_http_transaction_completed(wsi);
}

static int send_file(struct lws *wsi, const SiteFile *file) {
    Headers headers;
    headers_start(&headers);
    if (!add_caching(wsi, &headers, file)) return -1;
    return lws_serve_http_file(wsi, file->path, file->media_type, (const char *)headers.start,
                               (int)(headers.at - headers.start));
}

static int send_not_found(struct lws *wsi) {
    if (lws_return_http_status(wsi, HTTP_STATUS_NOT_FOUND, NULL)) return -1;
    return lws_http_transaction_completed(wsi);
}

/* Closes, because what is left of the request is of no use. */
static int refuse(struct lws *wsi, unsigned status) {
    lws_return_http_status(wsi, status, NULL);
    return -1;
}

int http_answer(struct lws *wsi, const Site *site, const char *url_path) {
    SiteFile file;
    if (!lws_hdr_total_length(wsi, WSI_TOKEN_GET_URI) &&
        !lws_hdr_total_length(wsi, WSI_TOKEN_HEAD_URI))
        return refuse(wsi, HTTP_STATUS_METHOD_NOT_ALLOWED);
    if (!site_find(site, url_path, &file)) return send_not_found(wsi);
    return has_current_copy(wsi, &file) ? send_not_modified(wsi, &file) : send_file(wsi, &file);
}

/* Over HTTP/2, libwebsockets cannot stop reading a WebSocket, and the inbox would have no bound. */
int http_confirm_upgrade(struct lws *wsi, const char *protocol) {
    return strcasecmp(protocol, "websocket") ? refuse(wsi, HTTP_STATUS_BAD_REQUEST) : 0;
}
