/* Makes room in a NATS that takes no more puts, and so no checkpoint and no fence either.
 *
 * A write is obsolete once later ones of the same journal have replaced all its keys, or once it
 * has been abandoned. No recovery can tell that it is gone, so anybody may erase it at any time. */
#include "server/store/nats/journal.h"

#include <string.h>

typedef struct Write {
    ARRAY(uint64_t) revisions; /* Of its entries. */
    size_t live_keys;          /* Those that no later write has. */
} Write;

/* One process's journal. */
typedef struct History {
    InstanceId holder;
    bool is_damaged;
    Replay replay;
    ARRAY(Write) writes;
    Batch newest; /* For each key, the index of the last write that has it. */
} History;

typedef ARRAY(History *) Histories;

static void note_change(void *context, uint64_t revision, Keyspace space, const char *key,
                        Bytes value) {
    (void)revision, (void)value;
    History *history = context;
    const Change *earlier = batch_find(&history->newest, space, key);
    size_t index;
    if (earlier) {
        memcpy(&index, earlier->value.data, sizeof index);
        history->writes.items[index].live_keys--;
    }
    index = history->writes.count - 1;
    history->writes.items[index].live_keys++;
    batch_put(&history->newest, space, key, (Bytes){(const uint8_t *)&index, sizeof index});
}

static void begin_write(void *history) {
    ARRAY_PUSH(((History *)history)->writes, (Write){0});
}

static History *history_of(Histories *histories, InstanceId holder) {
    for (size_t i = 0; i < histories->count; i++)
        if (histories->items[i]->holder == holder) return histories->items[i];
    History *history = NEW(History);
    *history = (History){
        .holder = holder,
        .replay = {.visit = note_change, .on_first_part = begin_write, .context = history}};
    ARRAY_PUSH(*histories, history);
    return history;
}

/* A part whose write has lost its start is counted with the write before it. */
static bool read_entry(History *history, const Entry *entry) {
    if (!history->writes.count) begin_write(history);
    if (!replay_entry(&history->replay, entry, &(Failure){0})) return false;
    ARRAY_PUSH(history->writes.items[history->writes.count - 1].revisions, entry->revision);
    return true;
}

static void erase_obsolete(Journal *journal, const History *history) {
    for (size_t i = 0; i < history->writes.count; i++) {
        const Write *write = &history->writes.items[i];
        /* The next append names the newest entry, and another's last write may still grow. */
        bool is_last = i + 1 == history->writes.count;
        if (write->live_keys || (is_last && history->holder != journal->own)) continue;
        for (size_t j = 0; j + is_last < write->revisions.count; j++)
            stream_erase(&journal->stream, write->revisions.items[j]);
    }
}

static void history_destroy(History *history) {
    for (size_t i = 0; i < history->writes.count; i++)
        free(history->writes.items[i].revisions.items);
    free(history->writes.items);
    replay_free(&history->replay);
    batch_free(&history->newest);
    free(history);
}

void journal_compact(Journal *journal) {
    Histories histories = {0};
    Entry entry = {0};
    bool ok;
    while ((ok = stream_next(&journal->stream, NULL, entry.revision, &entry, &(Failure){0})) &&
           entry.revision) {
        History *history = history_of(&histories, instance_id_parse(buffer_text(&entry.key)));
        history->is_damaged |= entry.value.size && !read_entry(history, &entry);
    }
    for (size_t i = 0; i < histories.count; i++) {
        if (ok && !histories.items[i]->is_damaged) erase_obsolete(journal, histories.items[i]);
        history_destroy(histories.items[i]);
    }
    free(histories.items);
    entry_free(&entry);
}
