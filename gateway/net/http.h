/* Plain HTTP: the page and its files. */
#pragma once

#include "gateway/site.h"

#include <libwebsockets.h>

/* For every response, errors included. */
extern const struct lws_protocol_vhost_options HTTP_COMMON_HEADERS[];

/* Both return what a libwebsockets callback must. */
int http_answer(struct lws *wsi, const Site *site, const char *url_path);
int http_confirm_upgrade(struct lws *wsi, const char *protocol);
