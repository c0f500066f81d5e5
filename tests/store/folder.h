/* A folder for one test, which is a process of its own. It is removed when the suite's test ends.
 */
#pragma once

#include "tests/helpers/check.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static char folder[] = "/tmp/freshet-test-XXXXXX";

static inline void make_folder(void) {
    cr_assert(mkdtemp(folder));
}

static inline void remove_folder(void) {
    DIR *listing = opendir(folder);
    if (!listing) return;
    for (struct dirent *entry; (entry = readdir(listing));)
        unlinkat(dirfd(listing), entry->d_name, 0);
    closedir(listing);
    rmdir(folder);
}

static inline const char *in_folder(const char *file) {
    return formatted("%s/%s", folder, file);
}

static inline void write_file(const char *path, Bytes bytes) {
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(bytes.data, 1, bytes.size, file) == bytes.size && !fclose(file));
}

static inline Buffer read_file(const char *path) {
    Buffer bytes = {0};
    FILE *file = fopen(path, "rb");
    cr_assert(file, "%s", path);
    char piece[4096];
    for (size_t size; (size = fread(piece, 1, sizeof piece, file));)
        buffer_append(&bytes, piece, size);
    fclose(file);
    return bytes;
}

/* While it is full, this process can write to no file. */
static inline void set_disk_full(bool full) {
    struct rlimit limit;
    signal(SIGXFSZ, SIG_IGN);
    getrlimit(RLIMIT_FSIZE, &limit);
    limit.rlim_cur = full ? 0 : limit.rlim_max;
    cr_assert(!setrlimit(RLIMIT_FSIZE, &limit));
}
