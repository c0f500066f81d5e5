#include "gateway/site.h"

#include <assert.h>
#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static const struct {
    const char *extension, *media_type;
} MEDIA_TYPES[] = {
    {".html", "text/html; charset=utf-8"},
    {".js", "text/javascript; charset=utf-8"},
    {".mjs", "text/javascript; charset=utf-8"},
    {".css", "text/css; charset=utf-8"},
    {".txt", "text/plain; charset=utf-8"},
    {".json", "application/json"},
    {".map", "application/json"},
    {".webmanifest", "application/manifest+json"},
    {".wasm", "application/wasm"},
    {".svg", "image/svg+xml"},
    {".png", "image/png"},
    {".jpg", "image/jpeg"},
    {".jpeg", "image/jpeg"},
    {".gif", "image/gif"},
    {".webp", "image/webp"},
    {".avif", "image/avif"},
    {".ico", "image/x-icon"},
    {".woff2", "font/woff2"},
    {".ttf", "font/ttf"},
    {".mp3", "audio/mpeg"},
    {".ogg", "audio/ogg"},
    {".wav", "audio/wav"},
};

static const char *media_type_of(const char *path) {
    const char *extension = strrchr(path, '.');
    for (size_t i = 0; extension && i < COUNT_OF(MEDIA_TYPES); i++)
        if (!strcasecmp(extension, MEDIA_TYPES[i].extension)) return MEDIA_TYPES[i].media_type;
    return "application/octet-stream";
}

bool site_add_folder(Site *site, const char *path, Failure *failure) {
    assert(site->folder_count < SITE_FOLDERS_MAX);
    char *folder = site->folders[site->folder_count];
    struct stat status;
    if (!realpath(path, folder) || stat(folder, &status) < 0)
        return fail(failure, "cannot open the web folder %s: %s", path, strerror(errno));
    if (!S_ISDIR(status.st_mode))
        return fail(failure, "cannot open the web folder %s: %s", path, strerror(ENOTDIR));
    site->folder_count++;
    return true;
}

static bool is_inside(const char *path, const char *folder) {
    size_t length = strlen(folder);
    return !strncmp(path, folder, length) && path[length] == '/';
}

static bool find_in(const char *folder, const char *url_path, SiteFile *file) {
    const char *index = url_path[strlen(url_path) - 1] == '/' ? "index.html" : "";
    char wanted[PATH_MAX];
    struct stat status;
    if (snprintf(wanted, sizeof wanted, "%s%s%s", folder, url_path, index) >= (int)sizeof wanted ||
        !realpath(wanted, file->path) || !is_inside(file->path, folder) ||
        stat(file->path, &status) < 0 || !S_ISREG(status.st_mode))
        return false;

    file->media_type = media_type_of(wanted);
    file->size_bytes = (size_t)status.st_size;
    /* Weak, as it also stands for the compressed form. Whole seconds would miss a quick edit. */
    snprintf(file->etag, sizeof file->etag, "W/\"%jx-%jx-%lx\"", (uintmax_t)status.st_size,
             (uintmax_t)status.st_mtim.tv_sec, status.st_mtim.tv_nsec);
    return true;
}

bool site_find(const Site *site, const char *url_path, SiteFile *file) {
    if (url_path[0] != '/' || strstr(url_path, "/.")) return false;
    for (size_t i = 0; i < site->folder_count; i++)
        if (find_in(site->folders[i], url_path, file)) return true;
    return false;
}
