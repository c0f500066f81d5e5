/* The browser's side of freshet.v1, as far as a watcher needs it: frames in, and acks out by the
 * rules of the JavaScript library. It holds no socket and reads no clock. It keeps motion only. */
#pragma once

#include "bench/bots/bot.h"
#include "native-client/session/session.h"

typedef struct PageOptions {
    const Schema *schema;    /* NULL takes the first that the server sends. */
    const BotOptions *login; /* NULL to watch the open view. */
    const char *secret;      /* Optional. */
    void (*on_event)(void *data, const FreshetEvent *event, Micros now);
    void *data;
} PageOptions;

/* Set `options`, and zero the rest. */
typedef struct Page {
    PageOptions options;
    Replica replica;
    Traffic traffic;
    Queue outgoing; /* Frames for the owner to send. */

    Schema *own_schema;
    Buffer ticket; /* As JSON, from a transfer. */
    Receipts receipts;
    uint32_t epoch, events_received;
    Events events;
    Arena arena;
    Buffer scratch;
} Page;

void page_receive(Page *page, Bytes frame, Micros now);

/* Queues the ack, if one is due. */
void page_update(Page *page, Micros now);
Micros page_next_update(const Page *page);
void page_free(Page *page);

/* Replaces the contents of `frame`, and returns them. */
Bytes page_ack_frame(const Ack *ack, Buffer *frame);
