/* What a store promises over any backend. Only open_backend and set_full know which it is. */
#include "server/store/sqlite/sqlite.h"
#include "server/store/store.h"
#include "tests/store/folder.h"
#include "tests/store/nats.h"

#include <string.h>

TestSuite(sqlite_store, .init = make_folder, .fini = remove_folder);
TestSuite(jetstream_store, .init = start_nats, .fini = stop_nats);

#define STORE_TEST(name)                                                                           \
    static void name(void);                                                                        \
    Test(sqlite_store, name) {                                                                     \
        name();                                                                                    \
    }                                                                                              \
    Test(jetstream_store, name) {                                                                  \
        name();                                                                                    \
    }                                                                                              \
    static void name(void)

typedef struct Answer {
    int calls;
    bool ok;
    const char *value;
} Answer;

static Backend *open_backend(void) {
    if (the_nats()) return open_jetstream(0);
    Failure failure;
    Backend *backend = sqlite_backend_open(folder, "test", &failure);
    cr_assert(backend, "%s", failure.text);
    return backend;
}

static void set_full(bool full) {
    (the_nats() ? set_journal_full : set_disk_full)(full);
}

static Store *open_store(void) {
    return store_open(open_backend(), true, &(Failure){0});
}

static void note(void *context, bool ok, Bytes value) {
    Answer *answer = context;
    const char *text = value.size ? (const char *)value.data : "";
    *answer = (Answer){answer->calls + 1, ok, formatted("%.*s", (int)value.size, text)};
}

static void put(Store *store, const char *key, const char *value) {
    store_put(store, SPACE_GAME, key, text_bytes(value));
}

static bool accepts(Store *store, const char *key) {
    return store_accepts(store, key, 1, &(Failure){0});
}

static const char *await(Store *store, const Answer *answer) {
    while (!answer->calls) {
        store_retry(store, 0, SECONDS(1));
        store_poll(store);
    }
    cr_assert(answer->ok);
    return answer->value;
}

static const char *get(Store *store, const char *key) {
    Answer answer = {0};
    cr_assert(store_get(store, SPACE_GAME, key, note, &answer));
    return await(store, &answer);
}

static void write_and_fail(Store *store) {
    set_full(true);
    store_write(store, 0);
    while (!store_problem(store)) store_poll(store);
    set_full(false);
}

STORE_TEST(keeps_replaces_and_removes_across_a_close) {
    const char *odd_key = "'); DROP TABLE records; -- \xC3\xA9";
    Store *store = open_store();
    put(store, "kept", "old");
    put(store, "removed", "x");
    cr_assert(store_flush(store));
    put(store, "kept", "new");
    put(store, "removed", "");
    put(store, odd_key, "odd");
    store_put(store, SPACE_ACCOUNTS, "kept", text_bytes("another space"));
    assert_text(get(store, "removed"), "");
    cr_assert(store_close(store));

    store = open_store();
    assert_text(get(store, "kept"), "new");
    assert_text(get(store, "removed"), "");
    assert_text(get(store, odd_key), "odd");
    store_close(store);
}

static bool append_record(void *list, const char *key, Bytes value, Failure *failure) {
    (void)failure;
    buffer_printf(list, "%s=%.*s ", key, (int)value.size, (const char *)value.data);
    return true;
}

STORE_TEST(a_scan_gives_the_keys_of_one_space_that_have_a_value) {
    Store *store = open_store();
    store_put(store, SPACE_BANS, "name:a b.*>_", text_bytes("spam"));
    store_put(store, SPACE_BANS, "name:lifted", text_bytes("spam"));
    put(store, "key", "another space");
    cr_assert(store_flush(store));
    store_put(store, SPACE_BANS, "name:lifted", (Bytes){0});
    cr_assert(store_close(store));

    Buffer list = {0};
    Backend *backend = open_backend();
    cr_assert(backend->scan(backend, SPACE_BANS, append_record, &list, &(Failure){0}));
    assert_text(buffer_text(&list), "name:a b.*>_=spam ");
    backend->close(backend);
    buffer_free(&list);
}

STORE_TEST(keeps_the_longest_key_with_the_largest_value) {
    Store *store = open_store();
    const char *key = repeated("\xC3\xA9", 128),
               *value = repeated("x", store_value_bytes_max(store));
    put(store, key, value);
    cr_assert(store_close(store));
    store = open_store();
    cr_assert(!strcmp(get(store, key), value));
    store_close(store);
}

STORE_TEST(a_read_sees_what_was_put_after_it_began) {
    Store *store = open_store();
    for (int i = 0; i < 50; i++) {
        Answer answer = {0};
        store_get(store, SPACE_GAME, "key", note, &answer);
        put(store, "key", formatted("%d", i));
        if (i % 2 && store_write_is_due(store, SECONDS(i))) store_write(store, SECONDS(i));
        assert_text(await(store, &answer), formatted("%d", i));
    }
    store_close(store);
}

STORE_TEST(a_commit_waits_for_its_own_write_and_not_for_an_earlier_one) {
    Store *store = open_store();
    Answer first = {0}, second = {0};
    store_commit(store, note, &first);
    store_write(store, 0);
    store_commit(store, note, &second);
    cr_assert_not(store_write_is_due(store, 0));
    await(store, &first);
    assert_int(second.calls, 0);
    cr_assert(store_write_is_due(store, 0));
    store_write(store, 0);
    await(store, &second);
    cr_assert_not(store_write_is_due(store, STORE_WRITE_INTERVAL - 1));
    store_close(store);
    assert_int(first.calls + second.calls, 2);
}

STORE_TEST(a_failed_write_is_tried_again_under_newer_changes) {
    Store *store = open_store();
    Answer commit = {0};
    put(store, "a", "first");
    put(store, "b", "first");
    store_commit(store, note, &commit);
    set_full(true);
    store_write(store, 0);
    put(store, "a", "second");
    while (!store_problem(store)) store_poll(store);
    set_full(false);
    assert_text(get(store, "b"), "first");
    store_commit(store, NULL, NULL);
    cr_assert(!commit.calls && !store_write_is_due(store, 1));

    store_write(store, STORE_WRITE_INTERVAL);
    await(store, &commit);
    cr_assert_null(store_problem(store));
    store_close(store);
    store = open_store();
    assert_text(get(store, "a"), "second");
    assert_text(get(store, "b"), "first");
    store_close(store);
}

STORE_TEST(closing_on_a_full_disk_says_so_and_keeps_the_last_write_whole) {
    Store *store = open_store();
    Answer commit = {0};
    put(store, "a", "saved");
    store_flush(store);
    put(store, "a", "lost");
    put(store, "b", "lost");
    store_commit(store, note, &commit);
    set_full(true);
    bool saved = store_close(store);
    set_full(false);
    cr_assert(!saved && commit.calls == 1 && !commit.ok);

    store = open_store();
    assert_text(get(store, "a"), "saved");
    assert_text(get(store, "b"), "");
    store_close(store);
}

STORE_TEST(everything_that_waits_is_bounded) {
    Store *store = open_store();
    Answer answer = {0};
    while (store_commit(store, note, &answer)) continue;
    Bytes megabyte = text_bytes(repeated("x", 1 << 20));
    for (int i = 0; i < STORE_UNWRITTEN_BYTES_MAX >> 20; i++)
        store_put(store, SPACE_GAME, formatted("%d", i), megabyte);
    cr_assert(accepts(store, "more"), "it must not change in the middle of a callback");
    write_and_fail(store);
    cr_assert(!accepts(store, "more") && !store_is_full(store));
    for (int i = 0; i < STORE_UNWRITTEN_BYTES_MAX >> 20; i++) put(store, formatted("%d", i), "");
    store_poll(store);
    cr_assert(accepts(store, "more"));
    store_close(store);
    assert_int(answer.calls, STORE_CALLBACKS_MAX);
}
