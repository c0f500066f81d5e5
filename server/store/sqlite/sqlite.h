#pragma once

#include "server/store/backend.h"

/* Creates and locks the folder. With a NULL path, records last as long as the backend. */
Backend *sqlite_backend_open(const char *folder_path, const char *game_id, Failure *failure);

/* For reading a folder as it is now. It takes no lock, and changes no data. */
Backend *sqlite_backend_inspect(const char *folder_path, const char *game_id, Failure *failure);
