/* SQLite's calls, with failures for a person. Text is always bound, never printed into SQL. */
#pragma once

#include "support/failure.h"

#include <sqlite3.h>

enum {
    SQL_BUSY_TIMEOUT_MS = 1000
};

typedef enum SqlAccess {
    SQL_WRITE,
    SQL_READ,
    SQL_READ_FILE_ALONE /* Without its log, and without locks. */
} SqlAccess;

/* Opens a file that exists. Close `*db` after a failure too. */
bool sql_open(const char *path, SqlAccess access, sqlite3 **db, Failure *failure);

/* Describes the connection's last error, and returns false. */
bool sql_fail(sqlite3 *db, Failure *failure);

bool sql_run(sqlite3 *db, const char *statements, Failure *failure);
bool sql_prepare(sqlite3 *db, const char *sql, sqlite3_stmt **statement, Failure *failure);

/* Commits if `ok`. Otherwise, or if that fails, rolls back and returns false. */
bool sql_end_transaction(sqlite3 *db, bool ok, Failure *failure);

typedef struct SqlAnswer {
    int64_t integer;
    char text[128];
} SqlAnswer;

/* The first column of the first row, or zero. `parameter` is bound to ?1 unless it is NULL. */
bool sql_ask(sqlite3 *db, const char *sql, const char *parameter, SqlAnswer *answer,
             Failure *failure);
