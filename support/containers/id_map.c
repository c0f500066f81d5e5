#include "support/containers/id_map.h"

#include "support/memory.h"
#include "support/numbers.h"

enum {
    CAPACITY_MIN = 16
};

typedef struct IdEntry {
    uint64_t id;
    uint32_t place;
    bool is_used;
} IdEntry;

static size_t home_of(const IdMap *map, uint64_t id) {
    return (size_t)((scrambled(id) >> 32) & (map->capacity - 1));
}

/* Where it is, or the gap where it would go. */
static size_t position_of(const IdMap *map, uint64_t id) {
    size_t at = home_of(map, id);
    while (map->entries[at].is_used && map->entries[at].id != id)
        at = (at + 1) & (map->capacity - 1);
    return at;
}

static void resize(IdMap *map, size_t capacity) {
    IdMap former = *map;
    *map = (IdMap){allocate(capacity, sizeof(IdEntry)), former.count, capacity};
    for (size_t i = 0; i < former.capacity; i++)
        if (former.entries[i].is_used)
            map->entries[position_of(map, former.entries[i].id)] = former.entries[i];
    free(former.entries);
}

void id_map_set(IdMap *map, uint64_t id, uint32_t place) {
    if (2 * map->count >= map->capacity) resize(map, MAX(2 * map->capacity, CAPACITY_MIN));
    IdEntry *entry = &map->entries[position_of(map, id)];
    map->count += !entry->is_used;
    *entry = (IdEntry){id, place, true};
}

bool id_map_find(const IdMap *map, uint64_t id, uint32_t *place) {
    if (!map->count) return false;
    const IdEntry *entry = &map->entries[position_of(map, id)];
    *place = entry->place;
    return entry->is_used;
}

/* A search stops at a gap, so each later entry that had to pass this one moves back. */
void id_map_remove(IdMap *map, uint64_t id) {
    size_t mask = map->capacity - 1, gap = position_of(map, id);
    for (size_t at = (gap + 1) & mask; map->entries[at].is_used; at = (at + 1) & mask) {
        if (((at - home_of(map, map->entries[at].id)) & mask) < ((at - gap) & mask)) continue;
        map->entries[gap] = map->entries[at];
        gap = at;
    }
    map->entries[gap].is_used = false;
    if (--map->count < map->capacity / 16 && map->capacity > CAPACITY_MIN)
        resize(map, map->capacity / 2);
}

void id_map_free(IdMap *map) {
    free(map->entries);
    *map = (IdMap){0};
}
