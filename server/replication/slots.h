/* One slot for each entity that a client holds or should hold, and the order in which due slots are
 * served. Zero is an empty table.
 *
 *     FREE -> ENTERING -> LIVE -> LEAVING -> FREE      each arrow but the first and third is an ack
 *                ^------------------'                  back in view, or given another owner
 */
#pragma once

#include "server/replication/delivery.h"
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

/* One cache line. */
typedef struct Slot {
    Entity *entity; /* Held until the slot is free, so it lasts that long. */
    Delivery delivery;
    Stamp since;         /* Older packets spoke of another state, or of another entity. */
    Stamp lacking_since; /* While unsettled: the client has everything before this. */
    uint64_t turn;       /* Its place in the queue. A lost record gets its old place back. */
    uint32_t holder_place;
    SlotIndex next_in_bucket;
    unsigned state : 2;
    bool owned : 1, queued : 1;
    bool ever_sent : 1; /* Lost or not: the client may hold a copy. */
    bool confirmed : 1; /* A survey's scratch. */
} Slot;

typedef struct Slots {
    Slot *all;
    size_t count, capacity, count_max;
    size_t in_view_count;
    uint64_t *changed;   /* A bitset that the entities write to. */
    uint64_t *unsettled; /* A bitset. */
    SlotIndex *buckets;  /* To find a slot by its entity. */
    unsigned bucket_bits;
    SlotList unused;

    Turns own_queue, others_queue;
    uint64_t virtual_time;
    uint64_t record_time; /* The virtual time that one record takes. */
    double due_weight;
    Stamp updated_at;
} Slots;

static inline bool slot_is_in_view(const Slot *slot) {
    return slot->state == SLOT_ENTERING || slot->state == SLOT_LIVE;
}

/* The slot of an entity that is in view, or NULL. */
Slot *slots_find(const Slots *slots, const Entity *entity);
void slots_prefetch_for(const Slots *slots, const Entity *entity);

/* An update begins, makes any of the next four calls, and ends. */
void slots_begin_update(Slots *slots, size_t in_view_max);

/* Queues the slots whose entities have changed, and dismisses those that have left `world`. */
void slots_collect_changes(Slots *slots, const World *world, Stamp now);

/* Returns the entity's slot, or NULL if the table is full. */
Slot *slots_admit(Slots *slots, Entity *entity, bool owned, Stamp now);
void slots_set_owned(Slots *slots, Slot *slot, bool owned, Stamp now);
void slots_dismiss(Slots *slots, Slot *slot, Stamp now);
void slots_end_update(Slots *slots, Stamp now);

/* The next slot of a queue that is still unsettled. Then it is either sent or put back. */
bool slots_take(Slots *slots, Turns *queue, SlotIndex *index);
void slots_put_back(Slots *slots, SlotIndex index);
void slots_on_sent(Slots *slots, SlotIndex index, Stamp packet_tick);

void slots_on_outcome(Slots *slots, const SlotIndex *carried, size_t count, Stamp packet_tick,
                      bool arrived);

static inline size_t slots_due_count(const Slots *slots) {
    return turns_count(&slots->own_queue) + turns_count(&slots->others_queue);
}

/* The client has the whole view's state up to this tick. */
Stamp slots_held_through(const Slots *slots);

void slots_prefetch(const Slots *slots);

/* Leaves an empty table. */
void slots_free(Slots *slots);
