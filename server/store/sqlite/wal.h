/* SQLite's write-ahead log, which is emptied into the database's file after each write.
 *
 * SQLite replays a log onto whatever file has the name, such as a backup that was put there after a
 * crash. So each write stamps the table `meta` with its time, and with that of the last write that
 * reached the file. A log belongs only to a file whose own stamp lies between those two. */
#pragma once

#include "server/store/sqlite/sql.h"
#include "support/clock.h"

typedef struct WalStamps {
    Micros written_at, checkpointed_at; /* Since 1970. */
} WalStamps;

/* Zero for a database that has none. */
bool wal_read_stamps(sqlite3 *db, WalStamps *stamps, Failure *failure);

/* Inside a write's transaction. */
bool wal_stamp(sqlite3 *db, WalStamps *stamps, Failure *failure);

/* Waits for no reader. After a failure the log still has everything. */
void wal_checkpoint(sqlite3 *db, WalStamps *stamps);

bool wal_exists(const char *database_path);

/* Whether the log may be replayed. It changes nothing. Call it with no connection to the file,
 * since closing any descriptor ends the process's locks. */
bool wal_check(const char *database_path, Failure *failure);
