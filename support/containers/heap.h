/* A priority queue: the lowest key comes out first. Keys may wrap. Zero is an empty heap. */
#pragma once

#include "support/memory.h"

#include <stdint.h>

typedef struct HeapEntry {
    uint64_t key, value;
} HeapEntry;

/* items[0] is the next to come out. */
typedef ARRAY(HeapEntry) Heap;

void heap_push(Heap *heap, HeapEntry entry);
HeapEntry heap_pop(Heap *heap);
