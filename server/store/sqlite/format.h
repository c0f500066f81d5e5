/* The database's tables, and the steps from each version of them to the next. */
#pragma once

#include "server/store/backend.h"
#include "server/store/sqlite/sql.h"

/* steps[n] is the SQL that turns version n into n + 1, and the newest version is their count. */
typedef struct Migrations {
    const char *const *steps;
    size_t count;
} Migrations;

extern const Migrations FORMAT_MIGRATIONS;

/* Fills an empty database. */
bool format_create(sqlite3 *db, const char *game_id, Failure *failure);

/* Whether this release can use it for this game. It changes nothing. */
bool format_check(sqlite3 *db, const char *game_id, Failure *failure);

/* Takes all the steps that it lacks, or none. */
bool format_migrate(sqlite3 *db, Migrations migrations, Failure *failure);

/* Visits the record of one key, or with NULL those of the whole space. */
bool format_read(sqlite3 *db, Keyspace space, const char *key, RecordVisitor *visit, void *context,
                 Failure *failure);
bool format_list(sqlite3 *db, Keyspace space, const char *from, size_t count, RecordVisitor *visit,
                 void *context, Failure *failure);
bool format_write(sqlite3 *db, const Batch *batch, Failure *failure);
