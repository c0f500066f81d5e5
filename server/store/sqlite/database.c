#include "server/store/sqlite/database.h"

#include "server/store/sqlite/format.h"
#include "support/files.h"
#include "support/log.h"
#include "support/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#define DRAFT_FILE DATABASE_FILE ".new"
#define LOG_FILE DATABASE_FILE "-wal"
#define LOG_INDEX_FILE DATABASE_FILE "-shm"

/* With a log, a backup can read while the server writes. FULL syncs it at every commit. */
static const char SETTINGS[] = "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"
                               "PRAGMA fullfsync = ON; PRAGMA wal_autocheckpoint = 0;";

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

static bool open_file(Database *database, const char *folder_path, Failure *failure) {
    database->folder_path = copy_string(folder_path);
    return lock_folder(database, failure) && ensure_file(database, failure) &&
           connect_to_file(database, failure);
}

static bool open_memory(Database *database, Failure *failure) {
    return sqlite3_open(":memory:", &database->db) == SQLITE_OK
               ? format_create(database->db, database->game_id, failure)
               : sql_fail(database->db, failure);
}

bool database_open(Database *database, const char *folder_path, const char *game_id,
                   Failure *failure) {
    *database = (Database){.folder = -1, .game_id = copy_string(game_id)};
    bool ok =
        folder_path ? open_file(database, folder_path, failure) : open_memory(database, failure);
    if (!ok) database_close(database);
    return ok;
}

/* Its one transaction lasts until it is closed, so every scan sees the same moment. */
bool database_inspect(Database *database, const char *folder_path, const char *game_id,
                      Failure *failure) {
    *database = (Database){.folder = -1};
    Path path = path_join(folder_path, DATABASE_FILE);
    bool ok = wal_check(path.text, failure) &&
              sql_open(path.text, wal_exists(path.text) ? SQL_READ : SQL_READ_FILE_ALONE,
                       &database->db, failure) &&
              sql_run(database->db, "BEGIN", failure) &&
              format_check(database->db, game_id, failure);
    if (!ok) database_close(database);
    return ok;
}

void database_close(Database *database) {
    disconnect(database);
    if (database->folder >= 0) close(database->folder);
    free(database->folder_path);
    free(database->game_id);
    *database = (Database){.folder = -1};
}

bool database_exists(const char *folder_path) {
    return !access(path_join(folder_path, DATABASE_FILE).text, F_OK);
}

static bool is_at(const Database *database, const char *name, const struct stat *opened) {
    struct stat found;
    return !stat(path_of(database, name).text, &found) && found.st_dev == opened->st_dev &&
           found.st_ino == opened->st_ino;
}

bool database_is_in_place(const Database *database) {
    return !database->folder_path ||
           (database->db && is_at(database, DATABASE_FILE, &database->file) &&
            is_at(database, LOG_FILE, &database->log));
}

static bool is_checkpointed(const Database *database) {
    return database->stamps.checkpointed_at == database->stamps.written_at;
}

void database_checkpoint(Database *database) {
    if (database->folder_path && !is_checkpointed(database))
        wal_checkpoint(database->db, &database->stamps);
}

/* Afterwards the file has everything, and the connection can go. */
static bool save_to_file(Database *database, Failure *failure) {
    if (is_at(database, DATABASE_FILE, &database->file)) {
        database_checkpoint(database);
        return is_checkpointed(database) || fail(failure, LOG_FILE " was deleted");
    }
    if (database_exists(database->folder_path))
        return fail(failure, "another " DATABASE_FILE " has taken the place of this server's; move "
                             "it away, or stop the server to use it");
    if (!lock_folder(database, failure)) return false;
    unlinkat(database->folder, LOG_FILE, 0);
    unlinkat(database->folder, LOG_INDEX_FILE, 0);
    return create(database, failure);
}

bool database_recreate(Database *database, Failure *failure) {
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

bool database_begin(Database *database, Failure *failure) {
    sqlite3 *db = database->db;
    if (!database->folder_path) return sql_run(db, "BEGIN IMMEDIATE", failure);
    sqlite3_db_release_memory(db); /* Cached pages would hide that the file was overwritten. */
    return sql_run(db, "BEGIN IMMEDIATE", failure) && check_not_overwritten(database, failure) &&
           wal_stamp(db, &database->stamps, failure);
}

/* The checkpoint comes before the answer, so that a copy of the file has every durable write. */
bool database_end(Database *database, bool ok, Failure *failure) {
    ok = sql_end_transaction(database->db, ok, failure);
    database_checkpoint(database);
    return ok && (database_is_in_place(database) || fail(failure, "the database was deleted"));
}
