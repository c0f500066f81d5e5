#include "server/world/holders.h"

#include "support/containers/bitset.h"

uint32_t holders_add(Holders *holders, Holder holder) {
    if (holders->count++ == holders->places.count) {
        ARRAY_PUSH(holders->places, holder);
        return holders->count - 1;
    }
    uint32_t place = holders->first_vacancy;
    holders->first_vacancy = holders->places.items[place].flag;
    holders->places.items[place] = holder;
    return place;
}

void holders_remove(Holders *holders, uint32_t place) {
    holders->places.items[place] = (Holder){.flag = holders->first_vacancy};
    holders->first_vacancy = place;
    if (!--holders->count) holders->places.count = 0;
}

void holders_tell(const Holders *holders) {
    for (size_t i = 0, count = holders->places.count; i < count; i++) {
        Holder holder = holders->places.items[i];
        if (holder.flags) bitset_add(holder.flags, holder.flag);
    }
}
