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

static void on_probe(Page *page, Items items, Micros now) {
    Sequence sequence;
    if (probe_decode(items, &sequence) && receipts_is_newer(&page->receipts, sequence))
        receipts_add(&page->receipts, sequence, now, 0);
}

static void on_sync(Page *page, Items items, Micros now) {
    SyncPacket packet;
    const Record *records;
    size_t count;
    if (!page->schema || !sync_packet_decode(items, &packet) || packet.epoch != page->epoch ||
        !receipts_is_newer(&page->receipts, packet.sequence) ||
        !records_read(page->schema, packet.tick, packet.records, &page->decoder.arena, &records,
                      &count))
        return;
    receipts_add(&page->receipts, packet.sequence, now, 0);
    for (size_t i = 0; i < count; i++) {
        size_t events_before = page->events.count;
        replica_apply(&page->replica, page->schema, &records[i], packet.tick, &page->events);
        traffic_count(&page->traffic, &records[i], page->events.count != events_before);
    }
    if (packet.has_status) receipts_allow_interval(&page->receipts, packet.status.ack_interval_ms);
}

static void on_world(Page *page, Items *items) {
    page->epoch = take_u32(items);
    replica_clear(&page->replica, &page->events);
    if (!page->schema) return;
    page->replica.space = page->schema->space;
    space_take_world(&page->replica.space, items);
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
    if (!web_message_decode(frame, &page->decoder, &message)) return;
    if (message.type != MESSAGE_SYNC && message.type != MESSAGE_PROBE)
        page->traffic.received_message_bytes += frame.size;
    switch (message.type) {
    case MESSAGE_SYNC: on_sync(page, message.items, now); break;
    case MESSAGE_PROBE: on_probe(page, message.items, now); break;
    case MESSAGE_SCHEMA: on_schema(page, &message); break;
    case MESSAGE_TRANSFER: on_transfer(page, &message.items); break;
    case MESSAGE_WORLD: on_world(page, &message.items); break;
    case MESSAGE_REFUSED: on_refused(page, &message.items); break;
    case MESSAGE_EVENT:
    case MESSAGE_ANSWER:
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
    decoder_free(&page->decoder);
    buffer_free(&page->scratch);
}

void page_serve(Page *page, Micros now) {
    send_due_ack(page, now);
    web_context_serve(page->context);
}

Micros page_next_ack(const Page *page) {
    return receipts_due_at(&page->receipts, page->events_received);
}
