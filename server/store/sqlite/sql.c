#include "server/store/sqlite/sql.h"

#include "support/buffer.h"

#include <stdio.h>
#include <string.h>

bool sql_open(const char *path, SqlAccess access, sqlite3 **db, Failure *failure) {
    Buffer uri = {0};
    buffer_append_text(&uri, *path == '/' ? "file://" : "file:./");
    for (const char *at = path; *at; at++)
        buffer_printf(&uri, strchr("%?#", *at) ? "%%%02X" : "%c", *at);
    if (access == SQL_READ_FILE_ALONE) buffer_append_text(&uri, "?immutable=1");
    int flags = access == SQL_WRITE ? SQLITE_OPEN_READWRITE : SQLITE_OPEN_READONLY;
    int result = sqlite3_open_v2(buffer_text(&uri), db, flags | SQLITE_OPEN_URI, NULL);
    buffer_free(&uri);
    if (result != SQLITE_OK) return sql_fail(*db, failure);
    sqlite3_busy_timeout(*db, SQL_BUSY_TIMEOUT_MS);
    return true;
}

bool sql_fail(sqlite3 *db, Failure *failure) {
    int code = sqlite3_errcode(db), system_error = sqlite3_system_errno(db);
    if (code == SQLITE_FULL) return fail(failure, "the disk is full");
    if (code == SQLITE_CORRUPT || code == SQLITE_NOTADB)
        return fail(failure, "the database is damaged (%s); restore a backup", sqlite3_errmsg(db));
    if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system_error)
        return fail(failure, "%s (%s)", sqlite3_errmsg(db), strerror(system_error));
    return fail(failure, "%s", sqlite3_errmsg(db));
}

bool sql_run(sqlite3 *db, const char *statements, Failure *failure) {
    return sqlite3_exec(db, statements, NULL, NULL, NULL) == SQLITE_OK || sql_fail(db, failure);
}

bool sql_prepare(sqlite3 *db, const char *sql, sqlite3_stmt **statement, Failure *failure) {
    return sqlite3_prepare_v2(db, sql, -1, statement, NULL) == SQLITE_OK || sql_fail(db, failure);
}

bool sql_end_transaction(sqlite3 *db, bool ok, Failure *failure) {
    if (ok && sql_run(db, "COMMIT", failure)) return true;
    if (!sqlite3_get_autocommit(db)) sql_run(db, "ROLLBACK", &(Failure){0});
    return false;
}

bool sql_ask(sqlite3 *db, const char *sql, const char *parameter, SqlAnswer *answer,
             Failure *failure) {
    sqlite3_stmt *statement;
    *answer = (SqlAnswer){0};
    if (!sql_prepare(db, sql, &statement, failure)) return false;
    if (parameter) sqlite3_bind_text(statement, 1, parameter, -1, SQLITE_STATIC);
    int result = sqlite3_step(statement);
    if (result == SQLITE_ROW) {
        answer->integer = sqlite3_column_int64(statement, 0);
        const char *text = (const char *)sqlite3_column_text(statement, 0);
        snprintf(answer->text, sizeof answer->text, "%s", text ? text : "");
    }
    bool ok = result == SQLITE_ROW || result == SQLITE_DONE || sql_fail(db, failure);
    sqlite3_finalize(statement);
    return ok;
}
