/* The files that the gateway serves: folders laid over each other, of which the first wins. Each
 * request follows a folder's path anew, so a deploy may replace the folder or a link to it. */
#pragma once

#include "support/failure.h"
#include "support/files.h"

#include <limits.h>

enum {
    SITE_FOLDERS_MAX = 2,
    SITE_VERSION_BYTES = sizeof "0123456789abcdef"
};

/* Zero is a site with no files. */
typedef struct Site {
    Path folders[SITE_FOLDERS_MAX];
    size_t folder_count;
} Site;

typedef struct SiteFile {
    int fd;
    char path[PATH_MAX];
    const char *media_type;
    uint64_t size_bytes;
    char version[SITE_VERSION_BYTES];
    bool lacks_slash; /* It is the index of a folder that was asked for as a file. */
} SiteFile;

bool site_add_folder(Site *site, const char *path, Failure *failure);

/* `url_path` is decoded and has no query. Opens only regular files that really lie inside a folder,
 * wherever links lead, and none that is hidden or a secret. The caller closes it. */
bool site_open(const Site *site, const char *url_path, SiteFile *file);
