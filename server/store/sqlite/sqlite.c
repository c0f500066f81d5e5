#include "server/store/sqlite/sqlite.h"

#include "server/store/sqlite/database.h"

enum {
    VALUE_BYTES_MAX = 1 << 20
};

typedef enum Query {
    QUERY_READ,
    QUERY_SCAN,
    QUERY_PUT,
    QUERY_REMOVE,
    QUERIES
} Query;

static const char *const SQL[QUERIES] = {
    [QUERY_READ] = "SELECT key, value FROM records WHERE space = ?1 AND key = ?2",
    [QUERY_SCAN] = "SELECT key, value FROM records WHERE space = ?1",
    [QUERY_PUT] = "INSERT OR REPLACE INTO records VALUES (?1, ?2, ?3)",
    [QUERY_REMOVE] = "DELETE FROM records WHERE space = ?1 AND key = ?2",
};

typedef struct Sqlite {
    Backend backend;
    Database database;
    sqlite3_stmt *statements[QUERIES];
} Sqlite;

/* A statement is prepared at its first use, since the connection may be replaced. NULL after a
 * failure. */
static sqlite3_stmt *bound(Backend *backend, Query query, Space space, const char *key,
                           Failure *failure) {
    Sqlite *sqlite = (Sqlite *)backend;
    sqlite3_stmt **statement = &sqlite->statements[query];
    if (!sqlite->database.db) {
        failure_set(failure, "the database cannot be opened");
        return NULL;
    }
    if (!*statement && !sql_prepare(sqlite->database.db, SQL[query], statement, failure))
        return NULL;
    sqlite3_bind_text(*statement, 1, space_name(space), -1, SQLITE_STATIC);
    if (key) sqlite3_bind_text(*statement, 2, key, -1, SQLITE_STATIC);
    return *statement;
}

static bool run(sqlite3_stmt *statement, RecordVisitor *visit, void *context, Failure *failure) {
    if (!statement) return false;
    int result;
    while ((result = sqlite3_step(statement)) == SQLITE_ROW && visit) {
        const char *key = (const char *)sqlite3_column_text(statement, 0);
        const uint8_t *value = sqlite3_column_blob(statement, 1);
        Bytes bytes = {value, (size_t)sqlite3_column_bytes(statement, 1)};
        if (!visit(context, key ? key : "", bytes, failure)) break;
    }
    if (result != SQLITE_DONE && result != SQLITE_ROW)
        sql_fail(sqlite3_db_handle(statement), failure);
    sqlite3_reset(statement);
    return result == SQLITE_DONE;
}

static bool copy_value(void *buffer, const char *key, Bytes value, Failure *failure) {
    (void)key;
    buffer_append(buffer, value.data, value.size);
    return value.size || fail(failure, "the record is damaged");
}

static bool read_record(Backend *backend, Space space, const char *key, Buffer *value,
                        Failure *failure) {
    return run(bound(backend, QUERY_READ, space, key, failure), copy_value, value, failure);
}

static bool scan_space(Backend *backend, Space space, RecordVisitor *visit, void *context,
                       Failure *failure) {
    return run(bound(backend, QUERY_SCAN, space, NULL, failure), visit, context, failure);
}

static bool write_change(Backend *backend, const Change *change, Failure *failure) {
    const Buffer *value = &change->value;
    sqlite3_stmt *statement =
        bound(backend, value->size ? QUERY_PUT : QUERY_REMOVE, change->space, change->key, failure);
    if (statement && value->size)
        sqlite3_bind_blob64(statement, 3, value->data, value->size, SQLITE_STATIC);
    return run(statement, NULL, NULL, failure);
}

static void finalize_statements(Sqlite *sqlite) {
    for (Query query = 0; query < QUERIES; query++) {
        sqlite3_finalize(sqlite->statements[query]);
        sqlite->statements[query] = NULL;
    }
}

static bool write_batch(Backend *backend, const Batch *batch, Failure *failure) {
    Database *database = &((Sqlite *)backend)->database;
    if (!database_is_in_place(database)) {
        finalize_statements((Sqlite *)backend);
        if (!database_recreate(database, failure)) return false;
    }
    if (!batch->changes.count) {
        database_checkpoint(database);
        return true;
    }
    bool ok = database_begin(database, failure);
    for (size_t i = 0; ok && i < batch->changes.count; i++)
        ok = write_change(backend, batch->changes.items[i], failure);
    return database_end(database, ok, failure);
}

static void close_backend(Backend *backend) {
    Sqlite *sqlite = (Sqlite *)backend;
    finalize_statements(sqlite);
    if (!database_is_in_place(&sqlite->database))
        database_recreate(&sqlite->database, &(Failure){0});
    database_close(&sqlite->database);
    free(sqlite);
}

static Backend *backend_on(const Database *database) {
    Sqlite *sqlite = NEW(Sqlite);
    *sqlite = (Sqlite){.backend = {read_record, scan_space, write_batch, close_backend,
                                   .value_bytes_max = VALUE_BYTES_MAX},
                       .database = *database};
    return &sqlite->backend;
}

Backend *sqlite_backend_open(const char *folder_path, const char *game_id, Failure *failure) {
    Database database;
    return database_open(&database, folder_path, game_id, failure) ? backend_on(&database) : NULL;
}

Backend *sqlite_backend_inspect(const char *folder_path, const char *game_id, Failure *failure) {
    Database database;
    return database_inspect(&database, folder_path, game_id, failure) ? backend_on(&database)
                                                                      : NULL;
}
