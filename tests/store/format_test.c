#include "server/store/sqlite/format.h"
#include "server/store/sqlite/sqlite.h"
#include "tests/store/bank.h"

#include <string.h>
#include <sys/stat.h>

TestSuite(format, .init = make_folder, .fini = remove_folder);

static sqlite3 *open_directly(void) {
    sqlite3 *db;
    cr_assert(!sqlite3_open(in_folder("freshet.db"), &db));
    return db;
}

static void run_sql(const char *sql) {
    Failure failure;
    sqlite3 *db = open_directly();
    cr_assert(sql_run(db, sql, &failure), "%s", failure.text);
    sqlite3_close(db);
}

static void load_version_1(void) {
    Buffer sql = read_file(FRESHET_VECTORS_DIR "/store-v1.sql");
    run_sql(buffer_text(&sql));
    buffer_free(&sql);
}

static void assert_refused_untouched(const char *game_id, const char *cause) {
    Failure failure;
    Buffer before = read_file(in_folder("freshet.db"));
    cr_assert_null(sqlite_backend_open(folder, game_id, &failure));
    assert_contains(failure.text, cause);
    Buffer after = read_file(in_folder("freshet.db"));
    cr_assert(after.size == before.size &&
              !memcmp(buffer_text(&after), buffer_text(&before), after.size));
    buffer_free(&before);
    buffer_free(&after);
}

static void expect_seven_gold(FreshetServer *server, const FreshetAnswer *answer) {
    (void)server;
    assert_json(answer->value, "{\"gold\":7}");
    *(bool *)answer->data = true;
}

Test(format, version_1_opens) {
    load_version_1();
    Scenario *run = start_saving(&bank);
    FreshetEntity bob = enter(run, "bob");
    assert_at(freshet_position(bob), 250.5, 300);
    assert_json(freshet_get(bob, "gold"), "42");
    assert_json(freshet_get(bob, "bag"), "[{\"item\":\"rope\",\"count\":3}]");
    assert_contains(log_in(run, "eve", "x"), "[\"banned\",\"Spam\"]");
    bool answered = false;
    freshet_store_get(run->server, "vault",
                      &(FreshetCallback){.run = expect_seven_gold, .data = &answered});
    scenario_rest(run, MILLIS(50));
    cr_assert(answered);
    scenario_stop(run);
}

Test(format, migrations_run_once_in_order_and_all_or_nothing) {
    load_version_1();
    const char *steps[] = {"not run again", "ALTER TABLE records ADD size", "a mistake"};
    Failure failure;
    SqlAnswer answer;
    sqlite3 *db = open_directly();
    cr_assert_not(format_migrate(db, (Migrations){steps, 3}, &failure));
    cr_assert_not(sql_run(db, "SELECT size FROM records", &failure));

    steps[2] = "UPDATE records SET size = 1";
    for (int i = 0; i < 2; i++) cr_assert(format_migrate(db, (Migrations){steps, 3}, &failure));
    sql_ask(db, "SELECT sum(size) FROM records", NULL, &answer, &failure);
    assert_int(answer.integer, 3);
    sqlite3_close(db);
}

Test(format, what_is_not_ours_or_not_whole_is_refused_and_left_alone) {
    load_version_1();
    assert_refused_untouched("chess", "it belongs to the game 'bank'");
    run_sql("PRAGMA user_version = 99");
    assert_refused_untouched("bank", "a newer release wrote it");
    run_sql("PRAGMA user_version = 1; PRAGMA application_id = 5");
    assert_refused_untouched("bank", "not Freshet's");
    run_sql("PRAGMA application_id = 0x46525348");

    Buffer file = read_file(in_folder("freshet.db"));
    memset(file.data + file.size - 4096, 0xA5, 4096);
    const size_t sizes[] = {file.size, file.size / 2, 0};
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        write_file(in_folder("freshet.db"), (Bytes){file.data, sizes[i]});
        assert_refused_untouched("bank", "damaged");
    }
    buffer_free(&file);
}

Test(format, a_damaged_record_keeps_its_player_out_and_is_not_overwritten) {
    load_version_1();
    run_sql("UPDATE records SET value = X'C1C1' WHERE key = 'guest:bob'");
    for (int i = 0; i < 2; i++) {
        Scenario *run = start_saving(&bank);
        assert_contains(log_in(run, "bob", "bob-secret"), "refused[\"storage\"");
        enter(run, "ann");
        scenario_stop(run);
    }
}

Test(format, the_file_is_private_and_holds_no_secret) {
    Scenario *run = start_saving(&bank);
    enter(run, "bob");
    scenario_stop(run);
    struct stat status;
    cr_assert(!stat(in_folder("freshet.db"), &status) && !(status.st_mode & 077));
    Buffer file = read_file(in_folder("freshet.db"));
    cr_assert(find_bytes(buffer_bytes(&file), BYTES("guest:bob")));
    cr_assert_null(find_bytes(buffer_bytes(&file), BYTES("bob-secret")));
    buffer_free(&file);
}
