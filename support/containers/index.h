/* Pointers by a string key, several to a key. Zero is empty, and an empty one holds no memory.
 * It is a balanced tree, since players choose the keys and could flood a hash table. */
#pragma once

#include "support/memory.h"

typedef struct Index {
    void *root;
} Index;

typedef ARRAY(void *) IndexItems;

void index_add(Index *index, const char *key, void *item);

/* Does nothing if the key does not have the item. */
void index_remove(Index *index, const char *key, const void *item);

/* In no order. They last until the key's next addition or removal. */
IndexItems index_find(const Index *index, const char *key);

/* For a key that has one item at most. NULL if it has none. */
void *index_find_one(const Index *index, const char *key);
