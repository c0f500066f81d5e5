#include "gateway/site/site.h"

#include "gateway/site/media_types.h"
#include "gateway/site/secrets.h"
#include "support/log.h"
#include "support/random.h"

#include <assert.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define INDEX "index.html"
#define WELL_KNOWN "/.well-known"

/* By the shell's name for the working folder, in which a link is still a link. */
static Path absolute(const char *path) {
    char real[PATH_MAX], named[PATH_MAX];
    const char *name = getenv("PWD");
    if (*path == '/' || !getcwd(real, sizeof real)) return path_join(*path == '/' ? "" : ".", path);
    bool is_right = name && *name == '/' && realpath(name, named) && !strcmp(named, real);
    return path_join(is_right ? name : real, path);
}

bool site_add_folder(Site *site, const char *path, Failure *failure) {
    assert(site->folder_count < SITE_FOLDERS_MAX);
    struct stat status;
    if (stat(path, &status) < 0)
        return fail(failure, "cannot open the web folder %s: %s", path, strerror(errno));
    if (!S_ISDIR(status.st_mode))
        return fail(failure, "cannot open the web folder %s: %s", path, strerror(ENOTDIR));
    site->folders[site->folder_count++] = absolute(path);
    return true;
}

/* Some deploys give every file one date, and an edit may keep the size. None can keep the time of
 * the last change to an inode. */
static void write_version(const struct stat *status, SiteFile *file) {
    const int64_t facts[] = {(int64_t)status->st_ino, status->st_size,
                             status->st_mtim.tv_sec,  status->st_mtim.tv_nsec,
                             status->st_ctim.tv_sec,  status->st_ctim.tv_nsec};
    uint64_t hash = 0;
    for (size_t i = 0; i < COUNT_OF(facts); i++)
        hash = random_next(&(Random){hash ^ (uint64_t)facts[i]});
    snprintf(file->version, sizeof file->version, "%016" PRIx64, hash);
}

static bool may_serve(const char *real_folder, SiteFile *file) {
    struct stat status;
    if (fstat(file->fd, &status) < 0 || !S_ISREG(status.st_mode)) return false;
    file->size_bytes = (uint64_t)status.st_size;
    write_version(&status, file);
    const char *kind = secret_kind(real_folder, file->path, file->fd);
    if (kind) log_warn("not serving %s: it is %s", file->path, kind);
    return !kind;
}

static bool open_in(const char *folder, const char *url_path, SiteFile *file) {
    char real_folder[PATH_MAX];
    struct stat status;
    if (!realpath(folder, real_folder)) return false;
    Path wanted = path_join(real_folder, url_path);
    if (stat(wanted.text, &status) < 0) return false;
    if (S_ISDIR(status.st_mode)) wanted = path_join(wanted.text, INDEX);
    if (!realpath(wanted.text, file->path) || !path_is_inside(file->path, real_folder))
        return false;

    file->media_type = media_type_of(wanted.text);
    file->lacks_slash = S_ISDIR(status.st_mode) && url_path[strlen(url_path) - 1] != '/';
    /* Without O_NONBLOCK, a named pipe would stop the loop. */
    file->fd = open(file->path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (file->fd < 0) return false;
    if (may_serve(real_folder, file)) return true;
    close(file->fd);
    return false;
}

static bool is_hidden(const char *url_path) {
    size_t length = strlen(WELL_KNOWN);
    bool is_well_known =
        !strncmp(url_path, WELL_KNOWN, length) && (!url_path[length] || url_path[length] == '/');
    return strstr(url_path + (is_well_known ? length : 0), "/.");
}

bool site_open(const Site *site, const char *url_path, SiteFile *file) {
    if (url_path[0] != '/' || is_hidden(url_path)) return false;
    for (size_t i = 0; i < site->folder_count; i++)
        if (open_in(site->folders[i].text, url_path, file)) return true;
    return false;
}
