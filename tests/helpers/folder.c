#define _XOPEN_SOURCE 700

#include "tests/helpers/folder.h"

#include "tests/helpers/check.h"

#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    OPEN_FOLDERS_MAX = 16
};

static char root[] = "/tmp/freshet-test-XXXXXX";
static unsigned made;

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

__attribute__((destructor)) static void remove_all(void) {
    if (made) nftw(root, remove_entry, OPEN_FOLDERS_MAX, FTW_DEPTH | FTW_PHYS);
}

const char *scratch_folder(void) {
    if (!made) cr_assert(mkdtemp(root));
    const char *path = formatted("%s/%u", root, ++made);
    cr_assert(mkdir(path, S_IRWXU) == 0);
    return path;
}
