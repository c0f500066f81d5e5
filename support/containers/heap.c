#include "support/containers/heap.h"

#include <assert.h>
#include <stdbool.h>

static bool comes_before(HeapEntry a, HeapEntry b) {
    return (int64_t)(a.key - b.key) < 0;
}

void heap_push(Heap *heap, HeapEntry entry) {
    size_t at = heap->count;
    ARRAY_PUSH(*heap, entry);
    for (; at && comes_before(entry, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = entry;
}

HeapEntry heap_pop(Heap *heap) {
    assert(heap->count);
    HeapEntry first = heap->items[0], last = heap->items[--heap->count];
    size_t at = 0;
    for (size_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        if (child + 1 < heap->count && comes_before(heap->items[child + 1], heap->items[child]))
            child++;
        if (!comes_before(heap->items[child], last)) break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = last;
    return first;
}
