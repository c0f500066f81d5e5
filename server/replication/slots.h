/* One slot for each entity that a client holds or should hold, and the order in which due slots are
 * served. Zero is an empty table.
 *
 *     FREE -> ENTERING -> LIVE -> LEAVING -> FREE      each arrow but the first and third is an ack
 *                ^------------------'                  back in view, or given another owner
 */
#pragma once

#include "server/replication/delivery.h"
#include "server/replication/view.h"
#include "support/heap.h"

typedef uint16_t SlotIndex;
typedef ARRAY(SlotIndex) SlotList;

typedef enum SlotState {
    SLOT_FREE,
    SLOT_ENTERING,
    SLOT_LIVE,
    SLOT_LEAVING
} SlotState;

typedef struct Slot {
    uint64_t entity_id;
    Entity *entity; /* Only from an update to the end of its tick. NULL when leaving. */
    Delivery delivery;
    Stamp since;         /* Older packets spoke of another state, or of another entity. */
    Stamp lacking_since; /* While unsettled: the client has everything before this. */
    Stamp newest_sent;   /* Lost or not. Unless 0, the client may hold a copy. */
    uint64_t turn;       /* Its place in the queue. A lost record gets its old place back. */
    uint8_t state;
    bool owned, queued;
} Slot;

typedef struct Slots {
    ARRAY(Slot) all;
    SlotList unused;
    Heap own_queue, others_queue;
    uint64_t virtual_time;
    Stamp updated_at;
    SlotList unsettled; /* As of that update. */
    double due_weight;  /* Of the queued slots, as of that update. */
    Stamp held_through; /* The client has the whole view's state up to this tick. */
} Slots;

/* Compares the slots with the view, and queues each that has something to tell. */
void slots_update(Slots *slots, View *view, Viewing *viewing, Stamp now);

void slots_enqueue(Slots *slots, SlotIndex index);

/* The next slot of a queue that is still unsettled. Then it is either sent or put back. */
bool slots_take(Slots *slots, Heap *queue, SlotIndex *index);
void slots_put_back(Slots *slots, SlotIndex index);
void slots_on_sent(Slots *slots, SlotIndex index, Stamp packet_tick);

void slots_on_outcome(Slots *slots, SlotIndex index, Stamp packet_tick, bool arrived);

static inline size_t slots_due_count(const Slots *slots) {
    return slots->own_queue.count + slots->others_queue.count;
}

/* The slot of an entity that is in view, or NULL. It looks at each. */
const Slot *slots_find(const Slots *slots, uint64_t entity_id);

/* Leaves an empty table. */
void slots_free(Slots *slots);
