/* Backends that share one JetStream. One that is left alone stands for a crashed or paused zone. */
#include "tests/helpers/check.h"
#include "tests/store/nats.h"

#include <string.h>

static Backend *first, *second;
static Stream journal;
static Entry entry;

static void set_up(void) {
    start_nats();
    first = open_jetstream(1);
    second = open_jetstream(0);
    cr_assert(stream_open(&journal, the_nats(), &(StreamOptions){"journal", STREAM_LOG, 0},
                          &(Failure){0}));
}

static void tear_down(void) {
    first->close(first);
    second->close(second);
    stream_close(&journal);
    entry_free(&entry);
    stop_nats();
}

TestSuite(leases, .init = set_up, .fini = tear_down);

/* Gives "held" for a key that the other has. */
static const char *take(Backend *backend, const char *key) {
    Buffer value = {0};
    InstanceId rival = 0;
    Failure failure;
    bool ok = backend->take(backend, SPACE_ACCOUNTS, key, &value, &rival, &failure);
    cr_assert(ok || rival, "%s", failure.text);
    const char *text = formatted("%s", ok ? buffer_text(&value) : "held");
    buffer_free(&value);
    return text;
}

/* Each letter of `keys` is a key. A NULL value leaves them as they are. */
static bool write_keys(Backend *backend, const char *keys, const char *value, bool ends_leases) {
    Batch batch = {0};
    for (const char *key = keys; *key; key++) {
        if (value) batch_put(&batch, SPACE_ACCOUNTS, formatted("%c", *key), text_bytes(value));
        batch_end_lease(&batch, SPACE_ACCOUNTS, formatted("%c", *key), ends_leases);
    }
    bool ok = backend->write(backend, &batch, &(Failure){0});
    batch_free(&batch);
    return ok;
}

static Entry *last_entry(void) {
    Entry next = {0};
    while (stream_next(&journal, NULL, entry.revision, &next, &(Failure){0}) && next.revision) {
        Entry older = entry;
        entry = next;
        next = older;
    }
    entry_free(&next);
    return &entry;
}

Test(leases, a_key_has_one_holder_until_it_lets_go) {
    assert_text(take(first, "a"), "");
    assert_text(take(second, "a"), "held");
    cr_assert_not(write_keys(second, "a", "intruded", false));
    cr_assert(write_keys(first, "a", "saved", false));
    assert_text(take(second, "a"), "held");
    cr_assert(write_keys(first, "a", NULL, true));
    assert_text(take(second, "a"), "saved");
    assert_text(take(first, "a"), "held");
}

Test(leases, a_large_write_ends_most_of_its_leases_between_other_jobs) {
    cr_assert(write_keys(first, "abcdefghijklmnopqrstuvwxyz0123456789", "saved", true));
    assert_text(take(second, "a"), "saved");
    assert_text(take(second, "9"), "held");
    assert_text(take(first, "8"), "saved");
    while (first->tidy(first)) continue;
    assert_text(take(second, "9"), "saved");
    assert_text(take(second, "8"), "held");
}

Test(leases, taking_one_key_recovers_a_whole_write_and_stops_the_holder) {
    const char *large = repeated("x", RECORD_VALUE_BYTES_MAX);
    cr_assert(write_keys(first, "abc", "old", false) && write_keys(first, "ab", large, false));
    others_are_silent = true;
    assert_text(take(second, "c"), "old");
    assert_int(fences_met, 0);
    cr_assert_not(write_keys(first, "ab", "too late", true));
    assert_int(fences_met, 1);
    cr_assert(!strcmp(take(second, "a"), large) && !strcmp(take(second, "b"), large));
}

Test(leases, a_fenced_holder_learns_it_without_writing_and_its_checkpoint_changes_nothing) {
    cr_assert(write_keys(first, "a", "old", false));
    others_are_silent = true;
    cr_assert(write_keys(second, "a", "new", true));
    while (first->tidy(first)) continue;
    cr_assert_not(write_keys(first, "", NULL, false));
    assert_int(fences_met, 1);
    assert_text(take(second, "a"), "new");
}

Test(leases, a_recovery_does_not_bring_back_what_an_earlier_lease_wrote) {
    cr_assert(write_keys(first, "a", "old", true) && write_keys(second, "a", "new", true));
    assert_text(take(first, "a"), "new");
    others_are_silent = true;
    assert_text(take(second, "a"), "new");
}

Test(leases, a_write_that_lacks_its_last_part_counts_for_nothing) {
    cr_assert(write_keys(first, "ab", "old", false));
    cr_assert(write_keys(first, "ab", repeated("x", 400000), false));
    stream_erase(&journal, last_entry()->revision);
    others_are_silent = true;
    assert_text(take(second, "a"), "old");
    assert_text(take(second, "b"), "old");
}

Test(leases, a_write_that_was_stored_although_it_failed_is_not_torn_by_a_checkpoint) {
    cr_assert(write_keys(first, "ab", "new", false));
    Buffer unanswered = {0};
    Bytes written = buffer_bytes(&last_entry()->value);
    buffer_append(&unanswered, written.data, written.size);
    cr_assert(write_keys(first, "b", "old", false));
    while (first->tidy(first)) continue;
    cr_assert(write_keys(first, "a", "old", false));

    cr_assert(stream_put(&journal, buffer_text(&entry.key), buffer_bytes(&unanswered),
                         &(uint64_t){REVISION_ANY}, &(Failure){0}) == OUTCOME_DONE);
    buffer_free(&unanswered);
    set_journal_full(true);
    cr_assert_not(write_keys(first, "ab", "new", false));
    set_journal_full(false);
    while (first->tidy(first)) continue;
    others_are_silent = true;
    assert_text(take(second, "a"), "new");
    assert_text(take(second, "b"), "new");
}

Test(leases, a_checkpoint_shortens_the_journal_and_loses_nothing) {
    uint64_t at_start = journal_entry_count();
    cr_assert(write_keys(first, "a", "early", false));
    for (int i = 0; i < 20; i++) cr_assert(write_keys(first, "bc", formatted("%d", i), false));
    cr_assert(first->tidy(first));
    cr_assert(write_keys(first, "c", "during", false));
    while (first->tidy(first)) continue;
    cr_assert(write_keys(first, "b", "after", false));
    assert_int(journal_entry_count(), at_start + 2);
    others_are_silent = true;
    assert_text(take(second, "a"), "early");
    assert_text(take(second, "b"), "after");
    assert_text(take(second, "c"), "during");
}

Test(leases, a_recovery_that_is_finished_needs_the_journal_no_more) {
    cr_assert(write_keys(first, "abc", "saved", false));
    others_are_silent = true;
    cr_assert(write_keys(second, "a", "newer", true));
    while (second->tidy(second)) continue;
    assert_int(journal_entry_count(), 3); /* The fence, and the second's start and write. */
    Backend *third = open_jetstream(0);
    assert_text(take(third, "a"), "newer");
    assert_text(take(third, "c"), "saved");
    third->close(third);
}

Test(leases, a_name_that_was_only_looked_up_leaves_no_record) {
    take(first, "a");
    cr_assert(write_keys(first, "a", NULL, true));
    Stream accounts;
    Failure failure;
    cr_assert(stream_open(&accounts, the_nats(), &(StreamOptions){.name = "accounts"}, &failure) &&
              stream_get(&accounts, "a", &entry, &failure));
    assert_int(entry.revision, 0);
    stream_close(&accounts);
}
