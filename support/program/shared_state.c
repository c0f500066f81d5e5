#include "support/program/shared_state.h"

#include "support/files.h"
#include "support/random.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum {
    RANDOM_BYTES = 32
};

bool gateway_secret_load(GatewaySecret *secret, Failure *failure) {
    Path folder;
    if (!shared_state_folder(&folder))
        return fail(failure, "none of STATE_DIRECTORY, XDG_STATE_HOME and HOME is set");
    Path path = path_join(folder.text, "gateway.secret");

    uint8_t random[RANDOM_BYTES];
    random_secret(random, sizeof random);
    Buffer line = {0};
    for (size_t i = 0; i < sizeof random; i++) buffer_printf(&line, "%02x", random[i]);
    buffer_append_text(&line, "\n");
    bool usable =
        file_read_or_write(path.text, &line, failure) && file_read_line(path.text, &line, failure);
    if (usable && (line.size < RANDOM_BYTES || line.size >= sizeof secret->text))
        usable = fail(failure, "%s is damaged; delete it", path.text);
    if (usable) memcpy(secret->text, line.data, line.size + 1);
    buffer_free(&line);
    return usable;
}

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
