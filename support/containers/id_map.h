/* Places in some array, by id. Zero is empty, and one that drains gives its memory back. It is a
 * hash table, so it is not for ids that players choose. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct IdMap {
    struct IdEntry *entries;
    size_t count, capacity;
} IdMap;

void id_map_set(IdMap *map, uint64_t id, uint32_t place);
bool id_map_find(const IdMap *map, uint64_t id, uint32_t *place);
void id_map_remove(IdMap *map, uint64_t id); /* It must be there. */
void id_map_free(IdMap *map);
