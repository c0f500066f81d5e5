/* What a read or a query of several records gives. Zero is empty. */
#pragma once

#include "support/buffer.h"
#include "support/memory.h"

typedef struct Row {
    char *key;
    Buffer value; /* Empty if the key has none. */
    size_t rank;  /* Of a score, from 1. */
} Row;

typedef struct Page {
    ARRAY(Row) rows;
    bool has_more; /* Of a listing. */
    size_t total;  /* Of a board's scores. */
} Page;

static inline Row *page_add(Page *page, const char *key, Bytes value) {
    ARRAY_PUSH(page->rows, (Row){.key = copy_string(key)});
    Row *row = &page->rows.items[page->rows.count - 1];
    buffer_append(&row->value, value.data, value.size);
    return row;
}

static inline void page_free(Page *page) {
    for (size_t i = 0; i < page->rows.count; i++) {
        free(page->rows.items[i].key);
        buffer_free(&page->rows.items[i].value);
    }
    free(page->rows.items);
    *page = (Page){0};
}
