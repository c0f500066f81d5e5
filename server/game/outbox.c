#include "server/game/outbox.h"

#include "protocol/bounds.h"
#include "protocol/message.h"

#include <string.h>

#define TEXT_RESET                                                                                 \
    "Too much was waiting for this connection, so some of the game's messages were dropped"

enum {
    BLOB_SHARE_DIVISOR = 4,
    PIECE_BYTES_MIN = 256, /* Smaller ones are mostly header. */
    PIECE_BYTES_MAX = 8 * 1024,
    /* Only a later event confirms these. A client has far fewer commands under way. */
    UNCOUNTED_KEPT_MAX = 2 * COMMAND_BURST_MAX,
};

/* Stands in the queue for a world's message, whose epoch only a connection can give. */
typedef struct WorldMark {
    uint32_t zero; /* No message starts with it. */
    Space space;
} WorldMark;

static MessageType type_of(const Payload *item) {
    return item->contents.data[0] ? message_peek(item->contents) : MESSAGE_WORLD;
}

static bool is_counted(const Payload *item) {
    return type_of(item) == MESSAGE_EVENT || type_of(item) == MESSAGE_BLOB ||
           type_of(item) == MESSAGE_ANSWER;
}

static size_t cost_bytes(const Payload *item) {
    return item->contents.size + sizeof(Payload *);
}

static Payload *hold(Outbox *outbox, Bytes message) {
    return payload_hold(&outbox->all->messages, "", message);
}

static void append(Outbox *outbox, Payload *item) {
    payload_queue_push(&outbox->unconfirmed, item, &outbox->all->ring_bytes);
    outbox->unconfirmed_bytes += cost_bytes(item);
    outbox->worlds += type_of(item) == MESSAGE_WORLD;
}

/* The caller gets the hold. */
static Payload *take_front(Outbox *outbox) {
    Payload *item = payload_queue_pop(&outbox->unconfirmed, &outbox->all->ring_bytes);
    outbox->unconfirmed_bytes -= cost_bytes(item);
    outbox->worlds -= type_of(item) == MESSAGE_WORLD;
    outbox->rejections_dropped += type_of(item) == MESSAGE_ERROR;
    outbox->starts_with_notice = false;
    if (!outbox->sent.count) return item;
    outbox->sent.count--;
    outbox->sent.bytes -= cost_bytes(item);
    outbox->sent.worlds -= type_of(item) == MESSAGE_WORLD;
    outbox->sent.events -= is_counted(item);
    outbox->sent.rejections -= type_of(item) == MESSAGE_ERROR;
    return item;
}

static void confirm_front(Outbox *outbox) {
    Payload *item = take_front(outbox);
    outbox->confirmed += is_counted(item);
    payload_release(item);
}

static Bytes next_error(Outbox *outbox, uint32_t command, const char *text, const char *code,
                        Buffer *out) {
    FreshetValue items[] = {freshet_int(command), freshet_string(text),
                            freshet_int(++outbox->rejections), freshet_string(code),
                            freshet_int(outbox->newest_ended_call)};
    size_t count = !code ? 3 : command || !outbox->newest_ended_call ? 4 : 5;
    return message_encode(out, MESSAGE_ERROR, freshet_list(items, count), STRUCTS_AS_ARRAYS);
}

static bool is_after(uint32_t count, uint32_t other) {
    return (int32_t)(count - other) > 0;
}

/* ---- Resets ---- */

static void forget_sent(Outbox *outbox) {
    outbox->forgotten.events += outbox->sent.events;
    if (outbox->forgotten.events) outbox->forgotten.bytes += outbox->sent.bytes;
    while (outbox->sent.count) payload_release(take_front(outbox));
}

/* Returns the last change of world among those dropped, or NULL. */
static Payload *drop_unsent(Outbox *outbox, size_t kept_bytes) {
    Payload *world = NULL;
    while (outbox->unconfirmed_bytes > kept_bytes) {
        Payload *item = take_front(outbox);
        if (type_of(item) != MESSAGE_WORLD) {
            payload_release(item);
            continue;
        }
        if (world) payload_release(world);
        world = item;
    }
    return world;
}

/* What is kept has serials from before the notice's, so only a goodbye may keep anything. */
static void reset(Outbox *outbox, size_t kept_bytes) {
    Outboxes *all = outbox->all;
    bool replaces_unsent_notice = outbox->starts_with_notice && !outbox->sent.count;
    all->resets += !replaces_unsent_notice;
    payload_queue_free(&outbox->waiting, &all->ring_bytes);
    payload_queue_free(&outbox->blobs, &all->ring_bytes);
    outbox->waiting_bytes = outbox->blob_offset = 0;
    forget_sent(outbox);
    Payload *world = drop_unsent(outbox, kept_bytes);

    PayloadQueue kept = outbox->unconfirmed;
    outbox->unconfirmed = (PayloadQueue){0};
    outbox->unconfirmed_bytes = outbox->worlds = 0;
    append(outbox, hold(outbox, next_error(outbox, 0, TEXT_RESET, CODE_RESET, &all->notice)));
    if (world) append(outbox, world);
    while (kept.count) {
        Payload *item = payload_queue_pop(&kept, &all->ring_bytes);
        if (type_of(item) == MESSAGE_BLOB) /* Its first pieces may be gone. */
            payload_release(item);
        else
            append(outbox, item);
    }
    payload_queue_free(&kept, &all->ring_bytes);
    outbox->starts_with_notice = outbox->overflowed = true;
}

size_t outboxes_memory_bytes(const Outboxes *all) {
    return all->messages.memory_bytes + all->blobs.memory_bytes + all->ring_bytes;
}

typedef struct Share {
    Outbox *outbox;
    size_t bytes;
} Share;

static size_t share_bytes(const PayloadQueue *queue) {
    size_t bytes = 0;
    for (size_t i = 0; i < queue->count; i++)
        bytes += payload_share_bytes(payload_queue_at(queue, i));
    return bytes;
}

static int largest_first(const void *left, const void *right) {
    const Share *a = left, *b = right;
    return (a->bytes < b->bytes) - (a->bytes > b->bytes);
}

/* Those who cost most go first, so a player who keeps up does not pay for others. Freeing a quarter
 * at once makes this survey rare. */
static void make_room(Outboxes *all) {
    Share *shares = allocate(all->members.count, sizeof *shares);
    for (size_t i = 0; i < all->members.count; i++) {
        Outbox *outbox = all->members.items[i];
        shares[i] =
            (Share){outbox, share_bytes(&outbox->unconfirmed) + share_bytes(&outbox->waiting) +
                                share_bytes(&outbox->blobs)};
    }
    qsort(shares, all->members.count, sizeof *shares, largest_first);
    for (size_t i = 0; i < all->members.count && shares[i].bytes &&
                       outboxes_memory_bytes(all) > all->memory_bytes_max / 4 * 3;
         i++)
        reset(shares[i].outbox, 0);
    free(shares);
}

static void enforce_bounds(Outbox *outbox) {
    if (outbox->unconfirmed_bytes + outbox->waiting_bytes > BACKLOG_BYTES_PER_PLAYER_MAX ||
        outbox->blobs.count > BACKLOG_BLOBS_PER_PLAYER_MAX)
        reset(outbox, 0);
    if (outboxes_memory_bytes(outbox->all) > outbox->all->memory_bytes_max) make_room(outbox->all);
}

bool outbox_awaits_refill(const Outbox *outbox) {
    return outbox->overflowed && (!outbox->starts_with_notice || outbox->sent.count);
}

void outbox_finish(Outbox *outbox, size_t room_bytes) {
    if (outbox->is_final) return;
    outbox_release_waiting(outbox, UINT64_MAX); /* No more state will follow. */
    if (outbox_unsent_bytes(outbox) > room_bytes) reset(outbox, room_bytes);
    outbox->is_final = true;
}

/* ---- Adding ---- */

void outbox_add(Outbox *outbox, Bytes message) {
    append(outbox, hold(outbox, message));
    enforce_bounds(outbox);
}

void outbox_add_rejection(Outbox *outbox, uint32_t command, const char *text, const char *code,
                          Buffer *scratch) {
    outbox_add(outbox, next_error(outbox, command, text, code, scratch));
}

void outbox_note_call_end(Outbox *outbox, uint32_t command) {
    if (is_after(command, outbox->newest_ended_call)) outbox->newest_ended_call = command;
}

void outbox_add_world(Outbox *outbox, const Space *space) {
    outbox_release_waiting(outbox, UINT64_MAX); /* No more state of the old world will follow. */
    outbox_add(outbox, (Bytes){(const uint8_t *)&(WorldMark){.space = *space}, sizeof(WorldMark)});
}

/* An event holds its tick, so all who share it agree on that. */
void outbox_add_waiting(Outbox *outbox, Bytes message, Stamp tick) {
    Payload *item = hold(outbox, message);
    item->tick = tick;
    payload_queue_push(&outbox->waiting, item, &outbox->all->ring_bytes);
    outbox->waiting_bytes += cost_bytes(item);
    enforce_bounds(outbox);
}

void outbox_release_waiting(Outbox *outbox, Stamp held_through) {
    while (outbox->waiting.count && payload_queue_at(&outbox->waiting, 0)->tick <= held_through) {
        Payload *item = payload_queue_pop(&outbox->waiting, &outbox->all->ring_bytes);
        outbox->waiting_bytes -= cost_bytes(item);
        append(outbox, item);
    }
}

void outbox_add_blob(Outbox *outbox, const char *name, Bytes contents) {
    payload_queue_push(&outbox->blobs, payload_hold(&outbox->all->blobs, name, contents),
                       &outbox->all->ring_bytes);
    enforce_bounds(outbox);
}

/* Only an ack for an event can open a window, so one without events is never full. */
static bool fills_window(const Outbox *outbox, size_t size_bytes) {
    return outbox->forgotten.bytes + size_bytes >= EVENT_WINDOW_BYTES &&
           (outbox->forgotten.events || outbox->sent.events);
}

void outbox_advance_blob(Outbox *outbox, size_t spare_bytes, size_t budget_bytes, Buffer *scratch) {
    size_t allowed_bytes =
        outbox->blob_credit_bytes + MAX(spare_bytes, budget_bytes / BLOB_SHARE_DIVISOR);
    while (outbox->blobs.count && allowed_bytes >= PIECE_BYTES_MIN &&
           outbox_unsent_bytes(outbox) < EVENT_WINDOW_BYTES &&
           !fills_window(outbox, outbox->unconfirmed_bytes)) {
        const Payload *blob = payload_queue_at(&outbox->blobs, 0);
        size_t offset = outbox->blob_offset;
        size_t size_bytes = MIN(MIN(allowed_bytes, PIECE_BYTES_MAX), blob->contents.size - offset);
        Bytes piece =
            MESSAGE(scratch, MESSAGE_BLOB, freshet_string(blob->name),
                    freshet_int((int64_t)blob->contents.size), freshet_int((int64_t)offset),
                    freshet_bytes(blob->contents.data + offset, size_bytes));
        append(outbox, hold(outbox, piece));
        allowed_bytes -= MIN(allowed_bytes, piece.size);
        outbox->blob_offset += size_bytes;
        if (outbox->blob_offset < blob->contents.size) continue;
        payload_release(payload_queue_pop(&outbox->blobs, &outbox->all->ring_bytes));
        outbox->blob_offset = 0;
    }
    outbox->blob_credit_bytes = MIN(allowed_bytes, PIECE_BYTES_MIN);
    enforce_bounds(outbox);
}

/* ---- Sending ---- */

size_t outbox_unsent_bytes(const Outbox *outbox) {
    return outbox->unconfirmed_bytes - outbox->sent.bytes;
}

bool outbox_has_unsent(const Outbox *outbox) {
    bool notice_is_next = outbox->starts_with_notice && !outbox->sent.count;
    return outbox->sent.count < outbox->unconfirmed.count &&
           (notice_is_next || outbox->is_final || !fills_window(outbox, outbox->sent.bytes));
}

bool outbox_next_unsent(Outbox *outbox, OutboxItem *item) {
    while (outbox->sent.count - outbox->sent.events > UNCOUNTED_KEPT_MAX &&
           !outbox->forgotten.events && !is_counted(payload_queue_at(&outbox->unconfirmed, 0)))
        confirm_front(outbox);
    if (!outbox_has_unsent(outbox)) return false;
    const Payload *next = payload_queue_at(&outbox->unconfirmed, outbox->sent.count++);
    bool is_world = type_of(next) == MESSAGE_WORLD;
    outbox->sent.bytes += cost_bytes(next);
    outbox->sent.worlds += is_world;
    outbox->sent.events += is_counted(next);
    outbox->sent.rejections += type_of(next) == MESSAGE_ERROR;
    WorldMark mark = {0};
    if (is_world) memcpy(&mark, next->contents.data, sizeof mark);
    *item = (OutboxItem){is_world ? (Bytes){0} : next->contents, mark.space};
    return true;
}

static void confirm_forgotten(Outbox *outbox, uint32_t events_received) {
    if (!is_after(events_received, outbox->confirmed)) return;
    uint32_t count = MIN(events_received - outbox->confirmed, outbox->forgotten.events);
    outbox->confirmed += count;
    outbox->forgotten.events -= count;
    if (!outbox->forgotten.events) outbox->forgotten.bytes = 0;
}

void outbox_confirm(Outbox *outbox, uint32_t events_received) {
    confirm_forgotten(outbox, events_received);
    while (outbox->sent.count && is_after(events_received, outbox->confirmed))
        confirm_front(outbox);
}

/* ---- Resuming ---- */

uint32_t outbox_rejections_sent(const Outbox *outbox) {
    return outbox->rejections_dropped + outbox->sent.rejections;
}

static bool starts_with_two_worlds(const Outbox *outbox) {
    const PayloadQueue *items = &outbox->unconfirmed;
    return items->count >= 2 && type_of(payload_queue_at(items, 0)) == MESSAGE_WORLD &&
           type_of(payload_queue_at(items, 1)) == MESSAGE_WORLD;
}

/* A new connection starts with an empty replica, so what waited for the state of the present world
 * has to wait again. The client numbers events as they arrive, so their order may still change. */
static void wait_again(Outbox *outbox) {
    size_t *ring_bytes = &outbox->all->ring_bytes, worlds_ahead = outbox->worlds;
    PayloadQueue unsent = outbox->unconfirmed, later = outbox->waiting;
    outbox->unconfirmed = outbox->waiting = (PayloadQueue){0};
    while (unsent.count) {
        Payload *item = payload_queue_pop(&unsent, ring_bytes);
        bool waits = item->tick && !worlds_ahead;
        worlds_ahead -= type_of(item) == MESSAGE_WORLD;
        payload_queue_push(waits ? &outbox->waiting : &outbox->unconfirmed, item, ring_bytes);
        if (!waits) continue;
        outbox->unconfirmed_bytes -= cost_bytes(item);
        outbox->waiting_bytes += cost_bytes(item);
    }
    while (later.count)
        payload_queue_push(&outbox->waiting, payload_queue_pop(&later, ring_bytes), ring_bytes);
    payload_queue_free(&unsent, ring_bytes);
    payload_queue_free(&later, ring_bytes);
}

bool outbox_rewind(Outbox *outbox, uint32_t events_received, uint32_t rejections_received) {
    /* Forgotten events that never arrived give up their numbers to those that follow. */
    confirm_forgotten(outbox, events_received);
    memset(&outbox->forgotten, 0, sizeof outbox->forgotten);
    while (outbox->unconfirmed.count && (is_after(events_received, outbox->confirmed) ||
                                         is_after(rejections_received, outbox->rejections_dropped)))
        confirm_front(outbox);
    while (starts_with_two_worlds(outbox)) confirm_front(outbox);
    memset(&outbox->sent, 0, sizeof outbox->sent);
    wait_again(outbox);
    /* A notice stands for all the rejections before it. */
    return events_received == outbox->confirmed &&
           (rejections_received == outbox->rejections_dropped || outbox->starts_with_notice);
}

/* An answer names its command by a number that is about to mean another. */
static void drop_waiting_answers(Outbox *outbox) {
    for (size_t left = outbox->waiting.count; left; left--) {
        Payload *item = payload_queue_pop(&outbox->waiting, &outbox->all->ring_bytes);
        if (type_of(item) != MESSAGE_ANSWER) {
            payload_queue_push(&outbox->waiting, item, &outbox->all->ring_bytes);
            continue;
        }
        outbox->waiting_bytes -= cost_bytes(item);
        payload_release(item);
    }
}

void outbox_restart(Outbox *outbox) {
    drop_waiting_answers(outbox);
    payload_queue_free(&outbox->unconfirmed, &outbox->all->ring_bytes);
    *outbox = (Outbox){.all = outbox->all,
                       .index = outbox->index,
                       .restarts = outbox->restarts + 1,
                       .waiting = outbox->waiting,
                       .waiting_bytes = outbox->waiting_bytes,
                       .blobs = outbox->blobs};
}

void outbox_start(Outbox *outbox, Outboxes *all) {
    *outbox = (Outbox){.all = all, .index = all->members.count};
    ARRAY_PUSH(all->members, outbox);
}

void outbox_free(Outbox *outbox) {
    Outboxes *all = outbox->all;
    payload_queue_free(&outbox->unconfirmed, &all->ring_bytes);
    payload_queue_free(&outbox->waiting, &all->ring_bytes);
    payload_queue_free(&outbox->blobs, &all->ring_bytes);
    all->members.items[all->members.count - 1]->index = outbox->index;
    ARRAY_SWAP_REMOVE(all->members, outbox->index);
}

void outboxes_free(Outboxes *all) {
    free(all->members.items);
    buffer_free(&all->notice);
}
