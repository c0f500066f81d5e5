#include "server/store/batch.h"

#include <search.h>
#include <string.h>

const char *space_name(Keyspace space) {
    static const char *const names[] = {"accounts", "bans", "game", "names", "scores", "requests"};
    return names[space];
}

static int compare(const void *first, const void *second) {
    const Change *a = first, *b = second;
    return a->space != b->space ? (int)a->space - (int)b->space : strcmp(a->key, b->key);
}

Change *batch_find(const Batch *batch, Keyspace space, const char *key) {
    Change **node = tfind(&(Change){.space = space, .key = key}, &batch->index, compare);
    return node ? *node : NULL;
}

static Change *find_or_add(Batch *batch, Keyspace space, const char *key) {
    Change *change = batch_find(batch, space, key);
    if (!change) {
        change = NEW(Change);
        *change = (Change){.space = space, .key = copy_string(key)};
        if (!tsearch(change, &batch->index, compare)) abort(); /* Out of memory. */
        ARRAY_PUSH(batch->changes, change);
        batch->size_bytes[space] += sizeof *change + strlen(key);
    }
    return change;
}

void batch_end_lease(Batch *batch, Keyspace space, const char *key, bool ends) {
    Change *change = ends ? find_or_add(batch, space, key) : batch_find(batch, space, key);
    if (change) change->ends_lease = ends;
}

void batch_put(Batch *batch, Keyspace space, const char *key, Bytes value) {
    Change *change = find_or_add(batch, space, key);
    change->has_value = true;
    batch->size_bytes[space] += value.size - change->value.size;
    buffer_free(&change->value);
    buffer_append(&change->value, value.data, value.size);
}

void batch_free(Batch *batch) {
    for (size_t i = 0; i < batch->changes.count; i++) {
        Change *change = batch->changes.items[i];
        tdelete(change, &batch->index, compare);
        buffer_free(&change->value);
        free((char *)change->key);
        free(change);
    }
    free(batch->changes.items);
    *batch = (Batch){0};
}
