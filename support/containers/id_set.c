#include "support/containers/id_set.h"

enum {
    GROUP_IDS = 64
};

static uint64_t bit_of(uint64_t id) {
    return UINT64_C(1) << id % GROUP_IDS;
}

static IdGroup *group_of(const IdSet *set, uint64_t id) {
    uint32_t place;
    return id_map_find(&set->places, id / GROUP_IDS, &place) ? &set->groups.items[place] : NULL;
}

bool id_set_has(const IdSet *set, uint64_t id) {
    const IdGroup *group = group_of(set, id);
    return group && group->members & bit_of(id);
}

bool id_set_add(IdSet *set, uint64_t id) {
    IdGroup *group = group_of(set, id);
    if (group && group->members & bit_of(id)) return false;
    set->count++;
    if (group) {
        group->members |= bit_of(id);
    } else {
        id_map_set(&set->places, id / GROUP_IDS, (uint32_t)set->groups.count);
        ARRAY_PUSH(set->groups, (IdGroup){id - id % GROUP_IDS, bit_of(id)});
    }
    return true;
}

static void drop_group(IdSet *set, uint32_t place) {
    id_map_set(&set->places, set->groups.items[set->groups.count - 1].first / GROUP_IDS, place);
    id_map_remove(&set->places, set->groups.items[place].first / GROUP_IDS);
    ARRAY_SWAP_REMOVE(set->groups, place);
    ARRAY_TRIM(set->groups, 16);
}

bool id_set_remove(IdSet *set, uint64_t id) {
    IdGroup *group = group_of(set, id);
    if (!group || !(group->members & bit_of(id))) return false;
    set->count--;
    group->members &= ~bit_of(id);
    if (!group->members) drop_group(set, (uint32_t)(group - set->groups.items));
    return true;
}

void id_set_free(IdSet *set) {
    free(set->groups.items);
    id_map_free(&set->places);
    *set = (IdSet){0};
}
