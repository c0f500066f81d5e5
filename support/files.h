/* Small private files that several processes may share. */
#pragma once

#include "support/buffer.h"
#include "support/failure.h"

typedef struct Path {
    char text[4096];
} Path;

Path path_join(const char *folder, const char *name);

/* Makes the folders above it, for their owner only. A failure shows when the path is used. */
void path_make_parents(Path path);

/* Freshet's folder under an XDG directory, such as XDG_STATE_HOME and ".local/state". False for a
 * user who has no home. */
bool user_folder(const char *variable, const char *under_home, Path *folder);

/* The first folder in systemd's $STATE_DIRECTORY. False outside a service that has one. */
bool service_folder(Path *folder);

/* The user_folder, except that a service keeps its state in the service_folder. */
bool xdg_folder(const char *variable, const char *under_home, Path *folder);

/* For state that several programs share: the last folder in $STATE_DIRECTORY, so that two services
 * can have it in common and still keep their first ones apart; or else the XDG folder for state. */
bool shared_state_folder(Path *folder);

/* Replaces the contents of `contents`. Files over 1 MiB are refused. */
bool file_read(const char *path, Buffer *contents, Failure *failure);

/* The same for text, without its byte order mark. UTF-16 is refused by name. */
bool file_read_text(const char *path, Buffer *text, Failure *failure);

/* The file's only line, with a NUL after it, and without blanks around it. */
bool file_read_line(const char *path, Buffer *line, Failure *failure);

/* Whole or not at all, readable only by its owner, with any folders above it. */
bool file_write(const char *path, Bytes contents, Failure *failure);

/* Reads the file, or first writes `contents` to it. Of processes that race, all get the same. */
bool file_read_or_write(const char *path, Buffer *contents, Failure *failure);
