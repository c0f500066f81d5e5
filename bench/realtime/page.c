#include "bench/realtime/page.h"

#include "bench/process/programs.h"
#include "protocol/values/json.h"
#include "protocol/values/value.h"

#include <string.h>

static void log_in(Page *page) {
    Buffer *json = &page->scratch;
    json->size = 0;
    bot_write_join_args(page->login, &page->schema->game, json);
    if (page->secret) buffer_printf(json, ",\"secret\":\"%s\"", page->secret);
    if (page->ticket.size) buffer_printf(json, ",\"ticket\":%s", buffer_text(&page->ticket));
    web_socket_send(&page->socket, "login|{\"name\":\"%s-%u\",\"args\":%s}", page->login->prefix,
                    page->login->index + 1, buffer_text(json));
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
                     .speed = speed_from_units(page->schema->game.kinds[0].speed),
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
    record.kind = (uint32_t)take_uint(&items, page->schema->kind_count - 1);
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
    replica_apply(&page->replica, page->schema, &record, tick, &page->events);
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

static void on_sync(Page *page, Items items, Micros now) {
    SyncPacket packet;
    Items records;
    if (!page->schema || !web_sync_decode(items, &packet, &records) ||
        packet.epoch != page->epoch || !receipts_is_newer(&page->receipts, packet.sequence))
        return;
    receipts_add(&page->receipts, packet.sequence, now, 0);
    while (records.left) apply_record(page, take_value(&records), packet.tick);
    if (packet.has_status) receipts_allow_interval(&page->receipts, packet.status.ack_interval_ms);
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

static void on_schema(Page *page, Message *message) {
    if (!page->schema) page->schema = schema_decode(message, &(Failure){0});
    if (!page->login)
        web_socket_send(&page->socket, "watch|");
    else if (page->schema)
        log_in(page);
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

static void send_due_ack(Page *page, Micros now) {
    if (now < page_next_ack(page)) return;
    Ack ack = receipts_report(&page->receipts, page->events_received, now);
    page->traffic.sent_ack_bytes += web_socket_send_ack(&page->socket, &ack);
}

static void receive(Page *page, Bytes frame, Micros now) {
    Message message;
    if (!web_message_decode(frame, &page->arena, &message)) return;
    if (message.type != MESSAGE_SYNC) page->traffic.received_message_bytes += frame.size;
    switch (message.type) {
    case MESSAGE_SYNC: on_sync(page, message.items, now); break;
    case MESSAGE_SCHEMA: on_schema(page, &message); break;
    case MESSAGE_TRANSFER: on_transfer(page, &message.items); break;
    case MESSAGE_WORLD: on_world(page, &message.items); break;
    case MESSAGE_REFUSED: on_refused(page, &message.items); break;
    case MESSAGE_EVENT:
    case MESSAGE_BLOB: page->events_received++; break;
    default: break;
    }
}

static void on_frame(void *owner, Buffer *frame) {
    Page *page = owner;
    Micros now = clock_now();
    if (frame)
        receive(page, buffer_bytes(frame), now);
    else
        ARRAY_PUSH(page->events, (FreshetEvent){FRESHET_EVENT_CLOSED, .name = CODE_LOST,
                                                .text = TEXT_NO_WEB_SOCKET});
    for (size_t i = 0; page->on_event && i < page->events.count; i++)
        page->on_event(page->data, &page->events.items[i], now);
    page->events.count = 0;
    send_due_ack(page, now);
}

void page_open(Page *page, Address gateway) {
    Failure failure;
    page->context = web_context_create(&failure);
    if (!page->context) give_up("%s", failure.text);
    page->socket = (WebSocket){on_frame, .owner = page};
    web_socket_dial(&page->socket, page->context, gateway);
}

void page_close(Page *page) {
    page->on_event = NULL; /* The owner is not told of an end that it asked for. */
    web_context_destroy(page->context);
    replica_free(&page->replica);
    schema_destroy(page->schema);
    buffer_free(&page->ticket);
    free(page->events.items);
    arena_free(&page->arena);
    buffer_free(&page->scratch);
}

void page_serve(Page *page, Micros now) {
    send_due_ack(page, now);
    web_context_serve(page->context);
}

Micros page_next_ack(const Page *page) {
    return receipts_due_at(&page->receipts, page->events_received);
}
