#include "support/private_files.h"

#include "support/files.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool is_regular_file(const char *path) {
    struct stat status;
    return !stat(path, &status) && S_ISREG(status.st_mode);
}

/* The mark of /srv/key is the empty file private-files/srv/key. */
static bool find_mark(const char *path, Path *mark) {
    Path folder;
    char real[PATH_MAX];
    return shared_state_folder(&folder) && realpath(path, real) &&
           snprintf(mark->text, sizeof mark->text, "%s/private-files%s", folder.text, real) <
               (int)sizeof mark->text;
}

void private_file_mark(const char *path) {
    Path mark;
    if (is_regular_file(path) && find_mark(path, &mark) && !is_regular_file(mark.text))
        file_write(mark.text, text_bytes(""), &(Failure){0});
}

bool private_file_is_marked(const char *path) {
    Path mark;
    return find_mark(path, &mark) && is_regular_file(mark.text);
}
