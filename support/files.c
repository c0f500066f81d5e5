#include "support/files.h"

#include "support/system.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    FILE_BYTES_MAX = 1024 * 1024
};

/* A path too long for this is too long for the system as well, and fails when it is used. */
static Path path_of(const char *first, const char *between, const char *last) {
    Path path;
    if (snprintf(path.text, sizeof path.text, "%s%s%s", first, between, last) >=
        (int)sizeof path.text)
        memset(path.text, 'x', sizeof path.text - 1);
    return path;
}

Path path_join(const char *folder, const char *name) {
    return path_of(folder, "/", name);
}

/* False if it is empty. The text ends at any of `ends`. */
static bool path_from(const char *text, const char *ends, Path *path) {
    if (!text) return false;
    *path = path_of(text, "", "");
    path->text[strcspn(path->text, ends)] = '\0';
    return path->text[0];
}

bool user_folder(const char *variable, const char *under_home, Path *folder) {
    Buffer base = {0};
    bool found = system_user_folder(variable, under_home, &base);
    if (found) *folder = path_join(buffer_text(&base), "freshet");
    buffer_free(&base);
    return found;
}

bool service_folder(Path *folder) {
    return path_from(getenv("STATE_DIRECTORY"), ":\r\n", folder);
}

bool xdg_folder(const char *variable, const char *under_home, Path *folder) {
    return (!strcmp(variable, "XDG_STATE_HOME") && service_folder(folder)) ||
           user_folder(variable, under_home, folder);
}

bool shared_state_folder(Path *folder) {
    const char *list = getenv("STATE_DIRECTORY"), *last = list ? strrchr(list, ':') : NULL;
    return (last && path_from(last + 1, "\r\n", folder)) ||
           xdg_folder("XDG_STATE_HOME", ".local/state", folder);
}

bool file_read(const char *path, Buffer *contents, Failure *failure) {
    FILE *file = file_open(path);
    if (!file) return fail(failure, "cannot read %s: %s", path, strerror(errno));
    contents->size = 0;
    uint8_t block[4096];
    for (size_t size;
         contents->size <= FILE_BYTES_MAX && (size = fread(block, 1, sizeof block, file));)
        buffer_append(contents, block, size);
    int error = ferror(file) ? errno : contents->size > FILE_BYTES_MAX ? EFBIG : 0;
    fclose(file);
    return !error || fail(failure, "cannot read %s: %s", path, strerror(error));
}

bool file_read_text(const char *path, Buffer *text, Failure *failure) {
    if (!file_read(path, text, failure)) return false;
    if (strlen(buffer_text(text)) != text->size)
        return fail(failure, "%s is not UTF-8 text: it is UTF-16, binary or cut short", path);
    buffer_drop_front(text, byte_order_mark_bytes(buffer_bytes(text)));
    buffer_mend_line_ends(text);
    return true;
}

bool file_read_line(const char *path, Buffer *line, Failure *failure) {
    if (!file_read_text(path, line, failure)) return false;
    const char *blanks = " \t\r\n";
    buffer_drop_front(line, strspn(buffer_text(line), blanks));
    while (line->size && strchr(blanks, line->data[line->size - 1])) line->size--;
    if (!line->size) return fail(failure, "%s is empty", path);
    return !strpbrk(buffer_text(line), "\r\n") || fail(failure, "%s has more than one line", path);
}

void path_make_parents(Path path) {
    for (char *at = path.text; *at && (at = strpbrk(at + 1, PATH_SEPARATORS));) {
        char separator = *at;
        *at = '\0';
        folder_make(path.text);
        *at = separator;
    }
}

static int publish(const char *path, Bytes contents, bool replaces) {
    path_make_parents(path_of(path, "", ""));
    return file_publish(path, contents, replaces);
}

bool file_write(const char *path, Bytes contents, Failure *failure) {
    int error = publish(path, contents, true);
    return !error || fail(failure, "cannot write %s: %s", path, strerror(error));
}

bool file_read_or_write(const char *path, Buffer *contents, Failure *failure) {
    int error = file_exists(path) ? 0 : publish(path, buffer_bytes(contents), false);
    if (error && error != EEXIST)
        return fail(failure, "cannot write %s: %s", path, strerror(error));
    return file_read(path, contents, failure);
}
