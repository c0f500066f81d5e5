/* One slot for each entity that a client holds or should hold, and the order in which due slots are
 * served. Zero is an empty table.
 *
 *     FREE -> ENTERING -> LIVE -> LEAVING -> FREE      each arrow but the first and third is an ack
 *                ^------------------'                  back in view, or given another owner
 *
 * A crowd has as many slots as the square of its size, so a slot has only what differs between
 * viewers. When each part last changed is the entity's to know.
 */
#pragma once

#include "server/replication/turns.h"
#include "server/world/world.h"
#include "support/containers/bitset.h"

typedef ARRAY(SlotIndex) SlotList;

typedef enum SlotState {
    SLOT_FREE,
    SLOT_ENTERING,
    SLOT_LIVE,
    SLOT_LEAVING
} SlotState;

/* Ticks after the table's origin, which trails the present by minutes. 0 is any time until then. */
typedef uint16_t ShortStamp;

enum {
    NO_SLOT = UINT16_MAX,
    COPIES_MAX = 63
};

typedef struct __attribute__((packed, aligned(2))) Slot {
    EntityIndex entity : HANDLE_INDEX_BITS; /* 0 once the entity has gone. */
    unsigned state : 2;
    bool owned : 1, queued : 1;
    bool ever_sent : 1;  /* Lost or not: the client may hold a copy. */
    bool confirmed : 1;  /* A survey's scratch. */
    unsigned copies : 6; /* Packets that have carried the newest state. With none, it is due. */
    union {
        ShortStamp held; /* While unsettled: the client has everything up to this. */
        SlotIndex next_unused;
    };
    ShortStamp sent;  /* The newest packet that carried it. */
    ShortStamp since; /* Older packets spoke of another state, or of another entity. */
} Slot;

typedef struct Slots {
    /* These three are one allocation. */
    uint64_t *unsettled; /* A bitset: the client has not acknowledged the newest state. */
    SlotIndex *buckets;  /* To find a slot by its entity. */
    Slot *all;
    uint32_t count, capacity, count_max, bucket_count;
    uint32_t in_view_count, unused_count;
    SlotIndex first_unused;

    const Universe *universe;
    Stamp origin, updated_at, updated_before;
    uint64_t changes_read;

    Turns own_queue, others_queue;
    uint64_t virtual_time;
    uint64_t record_time; /* The virtual time that one record takes. */
    double due_weight;
} Slots;

static inline bool slot_is_in_view(const Slot *slot) {
    return slot->state == SLOT_ENTERING || slot->state == SLOT_LIVE;
}

static inline SlotIndex slots_index_of(const Slots *slots, const Slot *slot) {
    return (SlotIndex)(slot - slots->all);
}

static inline bool slots_is_settled(const Slots *slots, SlotIndex index) {
    return !bitset_has(slots->unsettled, index);
}

static inline Stamp slots_tick_of(const Slots *slots, ShortStamp stamp) {
    return stamp ? slots->origin + stamp : 0;
}

/* Of a slot that is in view, in the tick of an update. */
static inline Entity *slots_entity_of(const Slots *slots, const Slot *slot) {
    return universe_entity_at(slots->universe, slot->entity);
}

/* The slot of an entity that is in view, or NULL. */
Slot *slots_find(const Slots *slots, const Entity *entity);

/* Queues the slots whose entities have changed, and dismisses those that have left `world`. Any of
 * the next three calls may follow, and then the update ends. Records go only in such a tick. */
void slots_begin_update(Slots *slots, const World *world, size_t in_view_max);

/* Returns the entity's slot, or NULL if the table is full. */
Slot *slots_admit(Slots *slots, const Entity *entity, bool owned);
void slots_set_owned(Slots *slots, Slot *slot, bool owned);
void slots_dismiss(Slots *slots, Slot *slot);
void slots_end_update(Slots *slots);

/* The next turn in a queue whose slot is still unsettled. Then it is either sent or put back. */
bool slots_take(Slots *slots, Turns *queue, Turn *turn);
void slots_put_back(Slots *slots, Turn turn);

/* Makes an unsettled slot due, ahead of all that wait for their turn. */
void slots_put_first(Slots *slots, SlotIndex index);

void slots_on_sent(Slots *slots, const SlotIndex *carried, size_t count);
void slots_on_outcome(Slots *slots, const SlotIndex *carried, size_t count, Stamp packet_tick,
                      bool arrived);

static inline size_t slots_due_count(const Slots *slots) {
    return turns_count(&slots->own_queue) + turns_count(&slots->others_queue);
}

/* The client has the whole view's state up to this tick. */
Stamp slots_held_through(const Slots *slots);

/* These ask for what a turn will read, the second some time after the first. */
void slots_prefetch(const Slots *slots);
void slots_prefetch_due(const Slots *slots);

/* Leaves an empty table. */
void slots_free(Slots *slots);
