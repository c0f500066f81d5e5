/* A NATS whose journal has room for so many bytes only. No backend here makes a checkpoint. */
#include "server/store/nats/journal.h"
#include "tests/helpers/check.h"
#include "tests/store/nats.h"

#include "support/random.h"

#include <string.h>

static void start_small_nats(void) {
    start_nats_with("jetstream { max_file_store: 1MB }");
}

TestSuite(compaction, .init = start_small_nats, .fini = stop_nats);

static bool write_key(Backend *backend, const char *key, const char *value) {
    Batch batch = {0};
    batch_put(&batch, SPACE_ACCOUNTS, key, text_bytes(value));
    bool ok = backend->write(backend, &batch, &(Failure){0});
    batch_free(&batch);
    return ok;
}

static void assert_holds(Backend *backend, const char *key, const char *expected) {
    Buffer value = {0};
    Failure failure;
    cr_assert(backend->take(backend, SPACE_ACCOUNTS, key, &value, &(InstanceId){0}, &failure), "%s",
              failure.text);
    cr_assert(!strcmp(buffer_text(&value), expected), "%s", key);
    buffer_free(&value);
}

static const char *large(int number) {
    return formatted("%d%s", number, repeated("x", 200000));
}

Test(compaction, a_write_that_finds_the_store_full_makes_room_for_the_next) {
    Backend *backend = open_jetstream(0);
    int written = 0;
    while (write_key(backend, "a", large(written))) cr_assert(++written < 10);
    cr_assert(write_key(backend, "a", large(written)));
    backend->close(backend);
}

Test(compaction, a_zone_starts_on_a_store_that_a_dead_one_has_filled) {
    Backend *dead = open_jetstream(0);
    cr_assert(write_key(dead, "early", "kept"));
    for (int i = 0; i < 6; i++) cr_assert(write_key(dead, "a", large(i)));
    Backend *heir = open_jetstream(0);
    others_are_silent = true;
    assert_holds(heir, "early", "kept");
    assert_holds(heir, "a", large(5));
    heir->close(heir);
    dead->close(dead);
}

Test(compaction, it_never_changes_what_a_recovery_finds) {
    Backend *writer = open_jetstream(0), *heir = open_jetstream(0);
    Journal journal;
    cr_assert(journal_open(&journal, the_nats(), instance_id_draw(), &(Failure){0}));
    Random random = {7};
    const char *keys[] = {"a", "b", "c", "d", "e"}, *newest[] = {"", "", "", "", ""};
    for (int i = 0; i < 60; i++) {
        Batch batch = {0};
        for (size_t key = 0; key < COUNT_OF(keys); key++) {
            if (random_next(&random) % (2 + 4 * key)) continue;
            newest[key] = formatted("%d", i);
            batch_put(&batch, SPACE_ACCOUNTS, keys[key], text_bytes(newest[key]));
        }
        cr_assert(writer->write(writer, &batch, &(Failure){0}));
        batch_free(&batch);
        if (i % 10 == 9) journal_compact(&journal);
    }
    cr_assert(journal_entry_count() <= COUNT_OF(keys) + 1);
    others_are_silent = true;
    for (size_t key = 0; key < COUNT_OF(keys); key++) assert_holds(heir, keys[key], newest[key]);
    journal_close(&journal);
    heir->close(heir);
    writer->close(writer);
}
