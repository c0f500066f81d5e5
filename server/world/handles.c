#include "server/world/handles.h"

#include "protocol/values/value.h"

uint64_t handles_add(Handles *handles, void *object) {
    if (!handles->by_index.count) ARRAY_PUSH(handles->by_index, (Handle){0});
    uint64_t id = handles->by_index.count;
    if (handles->unused_ids.count)
        id = handles->unused_ids.items[--handles->unused_ids.count];
    else if (id <= HANDLES_MAX)
        ARRAY_PUSH(handles->by_index, (Handle){0});
    else
        return 0;
    handles->by_index.items[id & HANDLES_MAX] = (Handle){id, object};
    return id;
}

void handles_remove(Handles *handles, uint64_t id) {
    handles->by_index.items[id & HANDLES_MAX].object = NULL;
    uint64_t successor = id + HANDLES_MAX + 1;
    if (successor <= SAFE_INTEGER_MAX) ARRAY_PUSH(handles->unused_ids, successor);
}

void handles_free(Handles *handles) {
    free(handles->by_index.items);
    free(handles->unused_ids.items);
}
