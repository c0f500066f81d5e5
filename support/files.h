/* Small private files that several processes may share. */
#pragma once

#include "support/buffer.h"
#include "support/failure.h"

typedef struct Path {
    char text[4096];
} Path;

Path path_join(const char *folder, const char *name);

/* Freshet's folder under an XDG directory, such as XDG_STATE_HOME and ".local/state". False for a
 * user who has no home. */
bool xdg_folder(const char *variable, const char *under_home, Path *folder);

/* Replaces the contents of `contents`. Files over 1 MiB are refused. */
bool file_read(const char *path, Buffer *contents, Failure *failure);

/* Whole or not at all, readable only by its owner, with any folders above it. */
bool file_write(const char *path, Bytes contents, Failure *failure);

/* Reads the file, or first writes `contents` to it. Of processes that race, all get the same. */
bool file_read_or_write(const char *path, Buffer *contents, Failure *failure);
