/* The answer to a request for one of the site's files. */
#pragma once

#include "gateway/site/gzip_cache.h"

#include <microhttpd.h>

typedef struct MHD_Connection Request;

typedef struct Pages {
    const Site *site;
    const char *policy; /* The Content-Security-Policy, or NULL for none. */
    GzipCache gzip_cache;
} Pages;

/* Empty if it is absent. */
const char *request_header(Request *request, const char *name);

/* Both return what a libmicrohttpd handler must. `target` is as the request line has it. */
enum MHD_Result pages_answer(Pages *pages, Request *request, const char *target);
enum MHD_Result pages_refuse(Request *request, unsigned status, const char *reason);
