#include "support/containers/index.h"

#include <search.h>
#include <string.h>

typedef struct Node {
    const char *key;
    IndexItems items;
} Node;

static int compare(const void *first, const void *second) {
    return strcmp(((const Node *)first)->key, ((const Node *)second)->key);
}

static Node *find(const Index *index, const char *key) {
    Node **found = tfind(&(Node){.key = key}, &index->root, compare);
    return found ? *found : NULL;
}

void index_add(Index *index, const char *key, void *item) {
    Node *node = find(index, key);
    if (!node) {
        node = NEW(Node);
        node->key = copy_string(key);
        if (!tsearch(node, &index->root, compare)) abort(); /* Out of memory. */
    }
    ARRAY_PUSH(node->items, item);
}

void index_remove(Index *index, const char *key, const void *item) {
    Node *node = find(index, key);
    if (!node) return;
    for (size_t i = node->items.count; i--;)
        if (node->items.items[i] == item) ARRAY_SWAP_REMOVE(node->items, i);
    if (node->items.count) return;
    tdelete(node, &index->root, compare);
    free(node->items.items);
    free((char *)node->key);
    free(node);
}

IndexItems index_find(const Index *index, const char *key) {
    const Node *node = find(index, key);
    return node ? node->items : (IndexItems){0};
}

void *index_find_one(const Index *index, const char *key) {
    const Node *node = find(index, key);
    return node ? node->items.items[0] : NULL;
}
