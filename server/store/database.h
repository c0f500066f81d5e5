/* The database file: making it, and opening it only if that is safe. */
#pragma once

#include "server/store/sql.h"

#define DATABASE_FILE "freshet.db"

typedef struct Database {
    sqlite3 *db;
    int folder; /* Holds the lock, or is -1. */
} Database;

/* In memory, if `folder_path` is NULL. A file that it refuses is left as it was. */
bool database_open(Database *database, const char *folder_path, const char *game_id,
                   Failure *failure);
void database_close(Database *database);
