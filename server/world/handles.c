#include "server/world/handles.h"

#include "protocol/values/value.h"

static uint64_t with_index(uint64_t id, size_t index) {
    return (id & ~(uint64_t)HANDLES_MAX) | index;
}

uint64_t handles_add(Handles *handles, void *object) {
    if (!handles->by_index.count) ARRAY_PUSH(handles->by_index, (Handle){0});
    uint64_t id = handles->by_index.count;
    if (handles->first_free) {
        uint64_t link = handles->by_index.items[handles->first_free].id;
        id = with_index(link, handles->first_free);
        handles->first_free = link & HANDLES_MAX;
    } else if (id <= HANDLES_MAX) {
        ARRAY_PUSH(handles->by_index, (Handle){0});
    } else {
        return 0;
    }
    handles->by_index.items[id & HANDLES_MAX] = (Handle){id, object};
    return id;
}

void handles_remove(Handles *handles, uint64_t id) {
    uint64_t successor = id + HANDLES_MAX + 1;
    handles->by_index.items[id & HANDLES_MAX] =
        (Handle){.id = with_index(successor, handles->first_free)};
    if (successor <= SAFE_INTEGER_MAX) handles->first_free = id & HANDLES_MAX;
}

void handles_free(Handles *handles) {
    free(handles->by_index.items);
}
