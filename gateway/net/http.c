#include "gateway/net/http.h"

#include <stdio.h>
#include <string.h>
#include <sys/socket.h>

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
           add(wsi, headers, WSI_TOKEN_HTTP_VARY, "accept-encoding") &&
           add(wsi, headers, WSI_TOKEN_HTTP_ETAG, file->etag);
}

void http_read_header(struct lws *wsi, enum lws_token_indexes name, Header *header) {
    if (lws_hdr_copy(wsi, header->text, sizeof header->text, name) <= 0) *header->text = '\0';
}

static bool header_has(struct lws *wsi, enum lws_token_indexes name, const char *word) {
    Header header;
    http_read_header(wsi, name, &header);
    return strstr(header.text, word);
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

/* libwebsockets keeps whatever the kernel does not take, and ends the transaction after it. */
static int send_gzipped(struct lws *wsi, const SiteFile *file, Bytes packed) {
    Headers headers;
    headers_start(&headers);
    if (lws_add_http_common_headers(wsi, HTTP_STATUS_OK, file->media_type, packed.size, &headers.at,
                                    headers.end) ||
        !add(wsi, &headers, WSI_TOKEN_HTTP_CONTENT_ENCODING, "gzip") ||
        !add_caching(wsi, &headers, file) ||
        lws_finalize_http_header(wsi, &headers.at, headers.end))
        return -1;
    Buffer response = {0};
    buffer_append(&response, headers.storage, (size_t)(headers.at - headers.storage));
    buffer_append(&response, packed.data, packed.size);
    int written =
        lws_write(wsi, response.data + LWS_PRE, response.size - LWS_PRE, LWS_WRITE_HTTP_FINAL);
    buffer_free(&response);
    return written < 0 ? -1 : lws_http_transaction_completed(wsi);
}

static int send_not_found(struct lws *wsi) {
    if (lws_return_http_status(wsi, HTTP_STATUS_NOT_FOUND, NULL)) return -1;
    return lws_http_transaction_completed(wsi);
}

int http_refuse(struct lws *wsi, unsigned status, const char *reason) {
    lws_return_http_status(wsi, status, reason);
    return -1;
}

void http_refuse_socket(int fd, const char *status, const char *reason) {
    char text[HEADER_BYTES_MAX];
    /* To close with a request unread would reset the connection, and lose the answer. */
    recv(fd, text, sizeof text, MSG_DONTWAIT);
    int length = snprintf(text, sizeof text,
                          "HTTP/1.1 %s\r\nconnection: close\r\ncontent-type: text/plain\r\n"
                          "content-length: %zu\r\n\r\n%s",
                          status, strlen(reason), reason);
    send(fd, text, (size_t)length, MSG_DONTWAIT);
}

int http_answer(struct lws *wsi, const Site *site, GzipCache *cache, const char *url_path) {
    SiteFile file;
    bool is_get = lws_hdr_total_length(wsi, WSI_TOKEN_GET_URI);
    if (!is_get && !lws_hdr_total_length(wsi, WSI_TOKEN_HEAD_URI))
        return http_refuse(wsi, HTTP_STATUS_METHOD_NOT_ALLOWED, NULL);
    if (!site_find(site, url_path, &file)) return send_not_found(wsi);
    if (header_has(wsi, WSI_TOKEN_HTTP_IF_NONE_MATCH, file.etag))
        return send_not_modified(wsi, &file);
    bool takes_gzip = is_get && header_has(wsi, WSI_TOKEN_HTTP_ACCEPT_ENCODING, "gzip");
    Bytes packed = takes_gzip ? gzip_cache_get(cache, &file) : (Bytes){0};
    return packed.size ? send_gzipped(wsi, &file, packed) : send_file(wsi, &file);
}
