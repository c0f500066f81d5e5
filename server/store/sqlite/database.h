/* The database file: making it, opening it only if that is safe, and keeping it in its place. */
#pragma once

#include "server/store/sqlite/wal.h"

#include <sys/stat.h>

#define DATABASE_FILE "freshet.db"

typedef struct Database {
    sqlite3 *db; /* NULL while it cannot be opened again. */
    char *folder_path, *game_id;
    int folder;            /* Holds the lock, or is -1. */
    struct stat file, log; /* As they were opened. */
    WalStamps stamps;
} Database;

/* In memory, if `folder_path` is NULL. A file that it refuses is left as it was. */
bool database_open(Database *database, const char *folder_path, const char *game_id,
                   Failure *failure);

/* Only for reading. It takes no lock, so it works beside a server and in a read-only folder. */
bool database_inspect(Database *database, const char *folder_path, const char *game_id,
                      Failure *failure);
void database_close(Database *database);

bool database_exists(const char *folder_path);

/* Creates the folder if need be, and holds it against other servers until the descriptor that it
 * returns is closed. The kernel does that for a process that is killed. -1 after a failure. */
int database_lock_folder(const char *path, Failure *failure);

/* False once its files have been deleted, moved or replaced. SQLite itself would write on. */
bool database_is_in_place(const Database *database);

/* Writes a deleted database anew, and replaces `db`. Finalize its statements first. */
bool database_recreate(Database *database, Failure *failure);

/* A write's transaction. The end commits if `ok`, and returns whether the write is durable. */
bool database_begin(Database *database, Failure *failure);
bool database_end(Database *database, bool ok, Failure *failure);

/* Brings the file itself up to date, if a reader or a full disk has kept a write from that. */
void database_checkpoint(Database *database);
