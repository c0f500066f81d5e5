#include "server/store/sqlite/format.h"

#include <stdio.h>
#include <string.h>

enum {
    APPLICATION_ID = 0x46525348 /* "FRSH" */
};

/* A released step is never edited. Add one, and a fixture for it in tests/vectors. */
static const char *const STEPS[] = {
    "CREATE TABLE meta (key TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;"
    "CREATE TABLE records (space TEXT, key TEXT, value BLOB NOT NULL,"
    "                      PRIMARY KEY (space, key)) WITHOUT ROWID;",
};

const Migrations FORMAT_MIGRATIONS = {STEPS, COUNT_OF(STEPS)};

/* A pragma takes no parameters. */
static bool set_pragma(sqlite3 *db, const char *name, size_t number, Failure *failure) {
    char sql[64];
    snprintf(sql, sizeof sql, "PRAGMA %s = %zu", name, number);
    return sql_run(db, sql, failure);
}

bool format_migrate(sqlite3 *db, Migrations migrations, Failure *failure) {
    SqlAnswer version;
    if (!sql_ask(db, "PRAGMA user_version", NULL, &version, failure)) return false;
    if ((size_t)version.integer >= migrations.count) return true;
    bool ok = sql_run(db, "BEGIN IMMEDIATE", failure);
    for (size_t step = version.integer; ok && step < migrations.count; step++)
        ok = sql_run(db, migrations.steps[step], failure);
    ok = ok && set_pragma(db, "user_version", migrations.count, failure);
    return sql_end_transaction(db, ok, failure);
}

bool format_create(sqlite3 *db, const char *game_id, Failure *failure) {
    return set_pragma(db, "application_id", APPLICATION_ID, failure) &&
           format_migrate(db, FORMAT_MIGRATIONS, failure) &&
           sql_ask(db, "INSERT INTO meta VALUES ('game', ?1)", game_id, &(SqlAnswer){0}, failure);
}

bool format_check(sqlite3 *db, const char *game_id, Failure *failure) {
    SqlAnswer answer;
    if (!sql_ask(db, "PRAGMA application_id", NULL, &answer, failure)) return false;
    if (answer.integer != APPLICATION_ID) return fail(failure, "the database is not Freshet's");

    if (!sql_ask(db, "PRAGMA user_version", NULL, &answer, failure)) return false;
    if ((size_t)answer.integer > FORMAT_MIGRATIONS.count)
        return fail(failure, "a newer release wrote it: it has format %s, and this one knows %zu",
                    answer.text, FORMAT_MIGRATIONS.count);

    if (!sql_ask(db, "PRAGMA quick_check(1)", NULL, &answer, failure)) return false;
    if (strcmp(answer.text, "ok") != 0)
        return fail(failure, "the database is damaged; restore a backup");

    if (!sql_ask(db, "SELECT value FROM meta WHERE key = 'game'", NULL, &answer, failure))
        return false;
    return !strcmp(answer.text, game_id) ||
           fail(failure, "it belongs to the game '%s', and this is '%s'", answer.text, game_id);
}

static bool run(sqlite3_stmt *statement, Keyspace space, const char *key, RecordVisitor *visit,
                void *context, Failure *failure) {
    sqlite3_bind_text(statement, 1, space_name(space), -1, SQLITE_STATIC);
    if (key) sqlite3_bind_text(statement, 2, key, -1, SQLITE_STATIC);
    int result;
    while ((result = sqlite3_step(statement)) == SQLITE_ROW && visit) {
        const char *found = (const char *)sqlite3_column_text(statement, 0);
        const uint8_t *value = sqlite3_column_blob(statement, 1);
        Bytes bytes = {value, (size_t)sqlite3_column_bytes(statement, 1)};
        if (!visit(context, found ? found : "", bytes, failure)) break;
    }
    if (result != SQLITE_DONE && result != SQLITE_ROW)
        sql_fail(sqlite3_db_handle(statement), failure);
    sqlite3_reset(statement);
    return result == SQLITE_DONE;
}

bool format_read(sqlite3 *db, Keyspace space, const char *key, RecordVisitor *visit, void *context,
                 Failure *failure) {
    if (!db) return fail(failure, "the database cannot be opened");
    const char *sql = key ? "SELECT key, value FROM records WHERE space = ?1 AND key = ?2"
                          : "SELECT key, value FROM records WHERE space = ?1";
    sqlite3_stmt *select;
    bool ok =
        sql_prepare(db, sql, &select, failure) && run(select, space, key, visit, context, failure);
    sqlite3_finalize(select);
    return ok;
}

bool format_list(sqlite3 *db, Keyspace space, const char *from, size_t count, RecordVisitor *visit,
                 void *context, Failure *failure) {
    if (!db) return fail(failure, "the database cannot be opened");
    const char *sql =
        "SELECT key, value FROM records WHERE space = ?1 AND key >= ?2 ORDER BY key LIMIT ?3";
    sqlite3_stmt *select;
    bool ok = sql_prepare(db, sql, &select, failure);
    if (ok) sqlite3_bind_int64(select, 3, (int64_t)count);
    ok = ok && run(select, space, from, visit, context, failure);
    sqlite3_finalize(select);
    return ok;
}

bool format_write(sqlite3 *db, const Batch *batch, Failure *failure) {
    sqlite3_stmt *put, *erase = NULL;
    bool ok =
        sql_prepare(db, "INSERT OR REPLACE INTO records VALUES (?1, ?2, ?3)", &put, failure) &&
        sql_prepare(db, "DELETE FROM records WHERE space = ?1 AND key = ?2", &erase, failure);
    for (size_t i = 0; ok && i < batch->changes.count; i++) {
        const Change *change = batch->changes.items[i];
        sqlite3_bind_blob64(put, 3, change->value.data, change->value.size, SQLITE_STATIC);
        ok = run(change->value.size ? put : erase, change->space, change->key, NULL, NULL, failure);
    }
    sqlite3_finalize(put);
    sqlite3_finalize(erase);
    return ok;
}
