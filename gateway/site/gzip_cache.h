/* The site's small text files, each compressed once. The stock page shrinks to less than half,
 * which on the slowest links saves ten seconds before anybody can play. */
#pragma once

#include "gateway/site/site.h"
#include "support/buffer.h"
#include "support/clock.h"

enum {
    GZIP_FILES_MAX = 256
};

typedef struct GzipFile {
    char version[SITE_VERSION_BYTES];
    Buffer packed;
    Micros kept_until;
} GzipFile;

/* Zero is an empty cache. */
typedef struct GzipCache {
    GzipFile files[GZIP_FILES_MAX];
} GzipCache;

/* Empty for a file that should go as it is. The bytes last until the next call. */
Bytes gzip_cache_get(GzipCache *cache, const SiteFile *file, Micros now);
void gzip_cache_free(GzipCache *cache);
