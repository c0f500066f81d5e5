#include "server/store/sqlite/folder.h"

#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* A parent that cannot be made shows in the last step. */
static bool make_folder(const char *path) {
    char *parent = copy_string(path);
    for (char *slash = parent; *slash && (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(parent, S_IRWXU);
        *slash = '/';
    }
    free(parent);
    return !mkdir(path, S_IRWXU) || errno == EEXIST;
}

int folder_lock(const char *path, Failure *failure) {
    int folder = make_folder(path) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder >= 0 && !flock(folder, LOCK_EX | LOCK_NB)) return folder;
    failure_set(failure, "%s",
                errno == EWOULDBLOCK ? "another server is using it" : strerror(errno));
    if (folder >= 0) close(folder);
    return -1;
}
