#include "server/host/blobs.h"

#include <string.h>

Blob *blob_hold(Blobs *store, const char *name, Bytes contents) {
    for (size_t i = 0; i < store->count; i++) {
        Blob *blob = store->items[i];
        if (strcmp(blob->name, name) != 0 || !bytes_equal(buffer_bytes(&blob->contents), contents))
            continue;
        blob->holders++;
        return blob;
    }
    Blob *blob = NEW(Blob);
    *blob = (Blob){.store = store, .holders = 1, .name = copy_string(name)};
    buffer_append(&blob->contents, contents.data, contents.size);
    buffer_text(&blob->contents); /* Even an empty one has an address. */
    ARRAY_PUSH(*store, blob);
    return blob;
}

void blob_release(Blob *blob) {
    if (--blob->holders) return;
    for (size_t i = blob->store->count; i--;)
        if (blob->store->items[i] == blob) ARRAY_SWAP_REMOVE(*blob->store, i);
    buffer_free(&blob->contents);
    free(blob->name);
    free(blob);
}
