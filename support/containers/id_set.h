/* A set of ids. Zero is empty, and one that drains gives its memory back. Neighboring ids share a
 * word, so a large set of things that were made together still fits in the cache. */
#pragma once

#include "support/containers/id_map.h"
#include "support/memory.h"

typedef struct IdGroup {
    uint64_t first;
    uint64_t members; /* Bit n stands for `first` + n. Never 0. */
} IdGroup;

typedef struct IdSet {
    size_t count;
    ARRAY(IdGroup) groups;
    IdMap places;
} IdSet;

bool id_set_has(const IdSet *set, uint64_t id);

/* Each says whether the set changed. */
bool id_set_add(IdSet *set, uint64_t id);
bool id_set_remove(IdSet *set, uint64_t id);

void id_set_free(IdSet *set);

typedef struct IdWalk {
    const IdSet *set;
    size_t groups_left;
    IdGroup rest;
} IdWalk;

/* Visits each id once. The one that is being visited may be removed. */
static inline IdWalk id_walk_start(const IdSet *set) {
    return (IdWalk){set, .groups_left = set->groups.count};
}

static inline bool id_walk_next(IdWalk *walk, uint64_t *id) {
    if (!walk->rest.members) {
        if (!walk->groups_left) return false;
        walk->rest = walk->set->groups.items[--walk->groups_left];
    }
    *id = walk->rest.first + (unsigned)__builtin_ctzll(walk->rest.members);
    walk->rest.members &= walk->rest.members - 1;
    return true;
}
