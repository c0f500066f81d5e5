/* Large byte strings on their way to players. Equal ones are stored once. */
#pragma once

#include "support/buffer.h"
#include "support/memory.h"

typedef ARRAY(struct Blob *) Blobs;

typedef struct Blob {
    Blobs *store;
    size_t holders;
    char *name;
    Buffer contents;
} Blob;

Blob *blob_hold(Blobs *store, const char *name, Bytes contents);
void blob_release(Blob *blob);
