#include "bench/process/scratch.h"

#include "bench/process/child.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static Path root;

static void remove_root(void) {
    Child remover;
    Failure ignored;
    const char *const arguments[] = {"rm", "-r", "--", root.text, NULL};
    if (child_start(&remover, &(ChildOptions){.arguments = arguments}, &ignored))
        child_succeeds(&remover, &ignored);
    child_stop(&remover);
}

static bool make_in(const char *parent, Path *folder, Failure *failure) {
    *folder = path_join(parent, "freshet-XXXXXX");
    return mkdtemp(folder->text) ||
           fail(failure, "cannot make a temporary folder: %s", strerror(errno));
}

bool scratch_root(Path *folder, Failure *failure) {
    if (!*root.text) {
        const char *temporary = getenv("TMPDIR");
        if (!make_in(temporary && *temporary ? temporary : "/tmp", folder, failure)) return false;
        root = *folder;
        atexit(remove_root);
    }
    *folder = root;
    return true;
}

bool scratch_make(Path *folder, Failure *failure) {
    Path parent;
    return scratch_root(&parent, failure) && make_in(parent.text, folder, failure);
}
