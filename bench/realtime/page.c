#include "bench/realtime/page.h"

#include "protocol/values/json.h"
#include "protocol/values/value.h"

#include <string.h>

static void ask_to_see(Page *page) {
    const BotOptions *login = page->options.login;
    Buffer *frame = &page->scratch;
    frame->size = 0;
    if (login) {
        buffer_printf(frame, "login|{\"name\":\"%s\",\"args\":", login->prefix);
        bot_write_join_args(login, &page->options.schema->game, frame);
        if (page->options.secret) buffer_printf(frame, ",\"secret\":\"%s\"", page->options.secret);
        if (page->ticket.size) buffer_printf(frame, ",\"ticket\":%s", buffer_text(&page->ticket));
    }
    buffer_append_text(frame, login ? "}" : "watch|");
    queue_push(&page->outgoing, buffer_bytes(frame));
}

static int32_t take_int(Items *items) {
    return (int32_t)value_number(take_value(items));
}

static Point take_point(Items *items, int32_t eighths_per_step) {
    int32_t x = take_int(items);
    return (Point){x * eighths_per_step, take_int(items) * eighths_per_step};
}

static Motion read_plain_walk(const Page *page, Items items, Tick tick) {
    Motion motion = {.type = MOTION_WALK,
                     .speed = speed_from_units(page->options.schema->game.kinds[0].speed),
                     .start = tick - take_u32(&items)};
    motion.from = take_point(&items, 1);
    motion.vector = take_point(&items, EIGHTHS_PER_UNIT);
    return motion;
}

static Motion read_motion(Items items, Tick tick) {
    Motion motion = {.type = (uint8_t)take_uint(&items, MOTION_VELOCITY)};
    motion.start = tick - take_u32(&items);
    motion.from = take_point(&items, 1);
    motion.vector = take_point(&items, 1);
    motion.speed = take_u32(&items);
    FreshetValue facing = take_value(&items);
    motion.has_facing = facing.type != FRESHET_NONE;
    motion.facing = (uint16_t)value_number(facing);
    motion.teleport = take_int(&items);
    return motion;
}

/* The shapes are in docs/protocol.md. */
static Record read_record(const Page *page, FreshetValue json, Tick tick) {
    if (json.type != FRESHET_LIST)
        return (Record){.type = RECORD_LEAVE, .slot = (uint32_t)value_number(json)};
    Items items = items_of(json);
    Record record = {.type = RECORD_MOVE, .slot = take_u32(&items), .has_motion = true};
    if (items.left && items.next->type == FRESHET_INT) {
        record.motion = read_plain_walk(page, items, tick);
        return record;
    }
    FreshetValue motion = take_value(&items);
    record.has_motion = motion.type == FRESHET_LIST;
    if (record.has_motion) record.motion = read_motion(items_of(motion), tick);
    if (take_value(&items).length) record.type = RECORD_CHANGE;
    if (!items.left) return record;
    record.type = RECORD_ENTER;
    record.id = take_uint(&items, UINT64_MAX);
    record.kind = (uint32_t)take_uint(&items, page->options.schema->kind_count - 1);
    record.owned = take_int(&items);
    return record;
}

/* Without the fields we cannot tell a change from its repeat, so each counts as news. */
static void note_fields(Page *page, const Record *record, Tick tick) {
    const Replica *replica = &page->replica;
    if (record->slot >= replica->by_slot.count || !replica->by_slot.items[record->slot]) return;
    uint64_t entity = replica->by_slot.items[record->slot]->state.id;
    ARRAY_PUSH(page->events,
               (FreshetEvent){.type = FRESHET_EVENT_UPDATE, .tick = tick, .entity = entity});
}

static void apply_record(Page *page, FreshetValue json, Tick tick) {
    Record record = read_record(page, json, tick);
    size_t events_before = page->events.count;
    replica_apply(&page->replica, page->options.schema, &record, tick, &page->events);
    if (record.type == RECORD_CHANGE && page->events.count == events_before)
        note_fields(page, &record, tick);

    page->scratch.size = 0;
    json_write(&page->scratch, json);
    uint64_t size_bits = 8 * (page->scratch.size + strlen(","));
    bool was_news = page->events.count != events_before;
    *(was_news ? &page->traffic.state_bits : &page->traffic.repeat_bits) += size_bits;
    if (!was_news || record.type != RECORD_MOVE) return;
    page->traffic.move_records++;
    page->traffic.move_bits += size_bits;
}

enum {
    NOTES_BEFORE_STATUS = 2,
    ACK_INTERVAL_ITEM = 4
};

static void on_sync(Page *page, Items *items, Micros now) {
    Sequence sequence = (Sequence)take_uint(items, UINT16_MAX);
    uint32_t epoch = take_u32(items);
    Tick tick = take_u32(items);
    if (items->failed || epoch != page->epoch || !receipts_is_newer(&page->receipts, sequence))
        return;
    receipts_add(&page->receipts, sequence, now, 0);
    for (Items records = items_of(take_value(items)); records.left;)
        apply_record(page, take_value(&records), tick);

    for (int note = 0; note < NOTES_BEFORE_STATUS; note++) take_value(items);
    FreshetValue status = take_value(items);
    if (status.type == FRESHET_LIST && status.length > ACK_INTERVAL_ITEM)
        receipts_allow_interval(&page->receipts,
                                (uint32_t)status.as.items[ACK_INTERVAL_ITEM].as.integer);
}

static void on_world(Page *page, Items *items) {
    page->epoch = take_u32(items);
    replica_clear(&page->replica, &page->events);
    page->replica.bounds = take_point(items, EIGHTHS_PER_UNIT);
}

static void on_refused(Page *page, Items *items) {
    FreshetEvent event = {.type = FRESHET_EVENT_REFUSED, .name = take_string(items)};
    event.text = take_string(items);
    ARRAY_PUSH(page->events, event);
}

static void on_schema(Page *page, Items items) {
    if (!page->options.schema)
        page->options.schema = page->own_schema =
            schema_decode(&(Message){MESSAGE_SCHEMA, items}, &(Failure){0});
    if (page->options.schema) ask_to_see(page);
}

/* It sends no command again, so it suits only a player who waits for each to take effect. */
static void on_transfer(Page *page, Items *items) {
    FreshetValue ticket = value_find(take_value(items), "ticket");
    if (ticket.type == FRESHET_STRING) {
        page->ticket.size = 0;
        json_write(&page->ticket, ticket);
    }
    page->receipts = (Receipts){0};
    page->epoch = page->events_received = 0;
    ARRAY_PUSH(page->events, (FreshetEvent){.type = FRESHET_EVENT_TRANSFER});
}

void page_receive(Page *page, Bytes frame, Micros now) {
    FreshetValue message;
    arena_clear(&page->arena);
    if (!json_read(frame, &page->arena, &message, &(Failure){0})) return;
    Items items = items_of(message);
    const char *type = take_string(&items);
    if (!strcmp(type, "sync"))
        on_sync(page, &items, now);
    else
        page->traffic.received_message_bytes += frame.size;
    if (!strcmp(type, "schema")) on_schema(page, items);
    if (!strcmp(type, "transfer")) on_transfer(page, &items);
    if (!strcmp(type, "world")) on_world(page, &items);
    if (!strcmp(type, "refused")) on_refused(page, &items);
    if (!strcmp(type, "event") || !strcmp(type, "blob")) page->events_received++;

    for (size_t i = 0; i < page->events.count; i++)
        page->options.on_event(page->options.data, &page->events.items[i], now);
    page->events.count = 0;
    page_update(page, now);
}

Bytes page_ack_frame(const Ack *ack, Buffer *frame) {
    frame->size = 0;
    buffer_printf(frame, "ack|[%u,%u,%u,%u,%u,%u]", ack->applied.newest, ack->applied.earlier,
                  ack->held_ms, ack->arrival_ms, ack->blind_ms, ack->events);
    return buffer_bytes(frame);
}

void page_update(Page *page, Micros now) {
    if (now < page_next_update(page)) return;
    Ack ack = receipts_report(&page->receipts, page->events_received, now);
    Bytes frame = page_ack_frame(&ack, &page->scratch);
    queue_push(&page->outgoing, frame);
    page->traffic.sent_ack_bytes += frame.size;
}

Micros page_next_update(const Page *page) {
    return receipts_due_at(&page->receipts, page->events_received);
}

void page_free(Page *page) {
    replica_free(&page->replica);
    schema_destroy(page->own_schema);
    buffer_free(&page->ticket);
    queue_free(&page->outgoing);
    free(page->events.items);
    arena_free(&page->arena);
    buffer_free(&page->scratch);
}
