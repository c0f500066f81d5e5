/* The database file: making it, opening it only if that is safe, and keeping it in its place. */
#pragma once

#include "server/store/backend.h"

#define DATABASE_FILE "freshet.db"

/* Creates and locks the folder. With a NULL path, records last as long as the backend. A file that
 * it refuses is left as it was. */
Backend *sqlite_backend_open(const char *folder_path, const char *game_id, Failure *failure);
/* Only for reading. It takes no lock, so it works beside a server and in a read-only folder. */
Backend *sqlite_backend_inspect(const char *folder_path, const char *game_id, Failure *failure);

bool database_exists(const char *folder_path);
/* Creates the folder if need be, and holds it against other servers until the descriptor that it
 * returns is closed. The kernel does that for a process that is killed. -1 after a failure. */
int database_lock_folder(const char *path, Failure *failure);
