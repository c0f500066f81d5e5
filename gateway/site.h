/* The files that the gateway serves: folders laid over each other, of which the first wins. */
#pragma once

#include "support/failure.h"

#include <limits.h>
#include <stddef.h>

enum {
    SITE_FOLDERS_MAX = 2
};

/* Zero is a site with no files. */
typedef struct Site {
    char folders[SITE_FOLDERS_MAX][PATH_MAX];
    size_t folder_count;
} Site;

typedef struct SiteFile {
    char path[PATH_MAX];
    const char *media_type;
    size_t size_bytes;
    char etag[64];
} SiteFile;

bool site_add_folder(Site *site, const char *path, Failure *failure);

/* `url_path` is decoded and has no query. Finds only regular files that really lie inside a folder,
 * wherever links lead, and none whose name starts with a dot. */
bool site_find(const Site *site, const char *url_path, SiteFile *file);
