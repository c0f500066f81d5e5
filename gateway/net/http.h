/* Plain HTTP: the page and its files. */
#pragma once

#include "gateway/gzip_cache.h"

#include <libwebsockets.h>

enum {
    HTTP_REQUEST_BYTES_MAX = 16 * 1024 /* Other programs on the same host may have left cookies. */
};

/* As large as a request, so that no header is ever cut or taken for absent. */
typedef struct Header {
    char text[HTTP_REQUEST_BYTES_MAX];
} Header;

/* For every response, errors included. */
extern const struct lws_protocol_vhost_options HTTP_COMMON_HEADERS[];

/* Empty if it is absent. Repeated headers are joined with commas. */
void http_read_header(struct lws *wsi, enum lws_token_indexes name, Header *header);

/* Both return what a libwebsockets callback must. A refusal closes the connection. */
int http_answer(struct lws *wsi, const Site *site, GzipCache *cache, const char *url_path);
int http_refuse(struct lws *wsi, unsigned status, const char *reason);

/* For a plain socket that has made no request. It tries once, and does not wait. */
void http_refuse_socket(int fd, const char *status, const char *reason);
