#include "server/store/sqlite/sqlite.h"

#include "server/store/sqlite/format.h"
#include "server/store/sqlite/wal.h"
#include "support/files.h"
#include "support/log.h"
#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define DRAFT_FILE DATABASE_FILE ".new"
#define LOG_FILE DATABASE_FILE "-wal"
#define LOG_INDEX_FILE DATABASE_FILE "-shm"

/* With a log, a backup can read while the server writes. FULL syncs it at every commit. */
static const char SETTINGS[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                               "PRAGMA fullfsync = ON; PRAGMA wal_autocheckpoint = 0;";

enum {
    VALUE_BYTES_MAX = 1 << 20
};

typedef struct Database {
    Backend backend;
    sqlite3 *db; /* NULL while it cannot be opened again. */
    char *folder_path, *game_id;
    int folder;            /* Holds the lock, or is -1. */
    struct stat file, log; /* As they were opened. */
    WalStamps stamps;
} Database;

static Path path_of(const Database *database, const char *file) {
    return path_join(database->folder_path, file);
}

static bool fail_by_errno(Failure *failure) {
    return fail(failure, "%s", strerror(errno));
}

static bool copy_pages(sqlite3 *from, sqlite3 *to, Failure *failure) {
    sqlite3_backup *backup = sqlite3_backup_init(to, "main", from, "main");
    if (backup) sqlite3_backup_step(backup, -1);
    bool is_whole = backup && sqlite3_backup_pagecount(backup) && !sqlite3_backup_remaining(backup);
    return (sqlite3_backup_finish(backup) == SQLITE_OK && is_whole) || sql_fail(to, failure);
}

/* A copy of the open database, or else an empty one. It gets its name only when it is whole, so an
 * empty file is never mistaken for a new one. */
static bool create(const Database *database, Failure *failure) {
    int folder = database->folder;
    int draft = openat(folder, DRAFT_FILE, O_WRONLY | O_CREAT | O_TRUNC, S_IRUSR | S_IWUSR);
    if (draft < 0) return fail_by_errno(failure);
    close(draft);

    sqlite3 *db;
    bool ok = sql_open(path_of(database, DRAFT_FILE).text, SQL_WRITE, &db, failure) &&
              (database->db ? copy_pages(database->db, db, failure)
                            : format_create(db, database->game_id, failure));
    sqlite3_close(db);
    if (ok && (renameat(folder, DRAFT_FILE, folder, DATABASE_FILE) || fsync(folder)))
        ok = fail_by_errno(failure);
    if (!ok) unlinkat(folder, DRAFT_FILE, 0);
    return ok;
}

static bool ensure_file(const Database *database, Failure *failure) {
    struct stat file;
    if (!fstatat(database->folder, DATABASE_FILE, &file, 0))
        return file.st_size || fail(failure, "the database is damaged (empty); restore a backup");
    if (errno != ENOENT) return fail_by_errno(failure);
    if (wal_exists(path_of(database, DATABASE_FILE).text))
        return fail(failure, DATABASE_FILE " is missing, but its log is there; restore a backup");
    return create(database, failure);
}

static void disconnect(Database *database) {
    sqlite3_close(database->db);
    database->db = NULL;
}

static bool prepare_file(Database *database, Failure *failure) {
    sqlite3 *db = database->db;
    if (sqlite3_db_readonly(db, "main")) return fail(failure, "the database is read-only");

    /* Closing would otherwise move the log into a file that we have just refused. */
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    if (!format_check(db, database->game_id, failure)) return false;
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
    if (!sql_run(db, SETTINGS, failure) || !format_migrate(db, FORMAT_MIGRATIONS, failure) ||
        !wal_read_stamps(db, &database->stamps, failure))
        return false;
    wal_checkpoint(db, &database->stamps);
    return (!stat(path_of(database, DATABASE_FILE).text, &database->file) &&
            !stat(path_of(database, LOG_FILE).text, &database->log)) ||
           fail(failure, "SQLite cannot keep its log there; use a local disk");
}

static bool connect_to_file(Database *database, Failure *failure) {
    Path path = path_of(database, DATABASE_FILE);
    bool ok = wal_check(path.text, failure) &&
              sql_open(path.text, SQL_WRITE, &database->db, failure) &&
              prepare_file(database, failure);
    if (!ok) disconnect(database);
    return ok;
}

int database_lock_folder(const char *path, Failure *failure) {
    path_make_parents(path_join(path, ""));
    bool exists = !mkdir(path, S_IRWXU) || errno == EEXIST; /* For the cause of a failure. */
    int folder = exists ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (folder >= 0 && !flock(folder, LOCK_EX | LOCK_NB)) return folder;
    failure_set(failure, "%s",
                errno == EWOULDBLOCK ? "another server is using it" : strerror(errno));
    if (folder >= 0) close(folder);
    return -1;
}

static bool lock_folder(Database *database, Failure *failure) {
    if (database->folder >= 0) close(database->folder);
    database->folder = database_lock_folder(database->folder_path, failure);
    return database->folder >= 0;
}

bool database_exists(const char *folder_path) {
    return !access(path_join(folder_path, DATABASE_FILE).text, F_OK);
}

static bool is_at(const Database *database, const char *name, const struct stat *opened) {
    struct stat found;
    return !stat(path_of(database, name).text, &found) && found.st_dev == opened->st_dev &&
           found.st_ino == opened->st_ino;
}

/* False once its files have been deleted, moved or replaced. SQLite itself would write on. */
static bool is_in_place(const Database *database) {
    return !database->folder_path ||
           (database->db && is_at(database, DATABASE_FILE, &database->file) &&
            is_at(database, LOG_FILE, &database->log));
}

/* Returns whether the file has every write. A reader or a full disk can keep one in the log. */
static bool checkpoint(Database *database) {
    WalStamps *stamps = &database->stamps;
    if (stamps->checkpointed_at != stamps->written_at) wal_checkpoint(database->db, stamps);
    return stamps->checkpointed_at == stamps->written_at;
}

/* Afterwards the file has everything, and the connection can go. */
static bool save_to_file(Database *database, Failure *failure) {
    if (is_at(database, DATABASE_FILE, &database->file))
        return checkpoint(database) || fail(failure, LOG_FILE " was deleted");
    if (database_exists(database->folder_path))
        return fail(failure, "another " DATABASE_FILE " has taken the place of this server's; move "
                             "it away, or stop the server to use it");
    if (!lock_folder(database, failure)) return false;
    unlinkat(database->folder, LOG_FILE, 0);
    unlinkat(database->folder, LOG_INDEX_FILE, 0);
    return create(database, failure);
}

/* Writes a deleted database anew, and connects to that. */
static bool recreate(Database *database, Failure *failure) {
    if (database->db && !save_to_file(database, failure))
        return fail_within(failure, database->folder_path);
    disconnect(database);
    if (!connect_to_file(database, failure)) return fail_within(failure, database->folder_path);
    log_warn("files in %s were deleted or moved; the server has written them anew",
             database->folder_path);
    return true;
}

/* A copy onto the file keeps its inode, so only its stamp shows that it is another. */
static bool check_not_overwritten(const Database *database, Failure *failure) {
    WalStamps found;
    return wal_read_stamps(database->db, &found, failure) &&
           (found.written_at >= database->stamps.checkpointed_at ||
            fail(failure, "an older " DATABASE_FILE " was copied over this server's; stop the "
                          "server to use it"));
}

static bool begin_write(Database *database, Failure *failure) {
    sqlite3 *db = database->db;
    if (!database->folder_path) return sql_run(db, "BEGIN IMMEDIATE", failure);
    sqlite3_db_release_memory(db); /* Cached pages would hide that the file was overwritten. */
    return sql_run(db, "BEGIN IMMEDIATE", failure) && check_not_overwritten(database, failure) &&
           wal_stamp(db, &database->stamps, failure);
}

/* The checkpoint comes before the answer, so that a copy of the file has every durable write. */
static bool write_batch(Backend *backend, const Batch *batch, Failure *failure) {
    Database *database = (Database *)backend;
    if (!is_in_place(database) && !recreate(database, failure)) return false;
    if (!batch->changes.count) {
        checkpoint(database);
        return true;
    }
    bool ok = begin_write(database, failure) && format_write(database->db, batch, failure);
    ok = sql_end_transaction(database->db, ok, failure);
    checkpoint(database);
    return ok && (is_in_place(database) || fail(failure, "the database was deleted"));
}

static bool copy_value(void *buffer, const char *key, Bytes value, Failure *failure) {
    (void)key;
    buffer_append(buffer, value.data, value.size);
    return value.size || fail(failure, "the record is damaged");
}

static bool read_record(Backend *backend, Keyspace space, const char *key, Buffer *value,
                        Failure *failure) {
    return format_read(((Database *)backend)->db, space, key, copy_value, value, failure);
}

static bool scan_space(Backend *backend, Keyspace space, RecordVisitor *visit, void *context,
                       Failure *failure) {
    return format_read(((Database *)backend)->db, space, NULL, visit, context, failure);
}

static bool list_records(Backend *backend, Keyspace space, const char *from, size_t count,
                         RecordVisitor *visit, void *context, Failure *failure) {
    return format_list(((Database *)backend)->db, space, from, count, visit, context, failure);
}

static void destroy(Database *database) {
    disconnect(database);
    if (database->folder >= 0) close(database->folder);
    free(database->folder_path);
    free(database->game_id);
    free(database);
}

static void close_backend(Backend *backend) {
    Database *database = (Database *)backend;
    if (!is_in_place(database)) recreate(database, &(Failure){0});
    destroy(database);
}

static Database *database_create(const char *folder_path, const char *game_id) {
    Database *database = NEW(Database);
    *database = (Database){.backend = {read_record, scan_space, write_batch, close_backend,
                                       list_records, .value_bytes_max = VALUE_BYTES_MAX},
                           .folder_path = folder_path ? copy_string(folder_path) : NULL,
                           .game_id = copy_string(game_id),
                           .folder = -1};
    return database;
}

Backend *sqlite_backend_open(const char *folder_path, const char *game_id, Failure *failure) {
    Database *database = database_create(folder_path, game_id);
    bool ok = folder_path ? lock_folder(database, failure) && ensure_file(database, failure) &&
                                connect_to_file(database, failure)
              : sqlite3_open(":memory:", &database->db) == SQLITE_OK
                  ? format_create(database->db, game_id, failure)
                  : sql_fail(database->db, failure);
    if (ok) return &database->backend;
    destroy(database);
    return NULL;
}

/* Its one transaction lasts until it is closed, so every scan sees the same moment. */
Backend *sqlite_backend_inspect(const char *folder_path, const char *game_id, Failure *failure) {
    Database *database = database_create(NULL, game_id);
    Path path = path_join(folder_path, DATABASE_FILE);
    if (wal_check(path.text, failure) &&
        sql_open(path.text, wal_exists(path.text) ? SQL_READ : SQL_READ_FILE_ALONE, &database->db,
                 failure) &&
        sql_run(database->db, "BEGIN", failure) && format_check(database->db, game_id, failure))
        return &database->backend;
    destroy(database);
    return NULL;
}
