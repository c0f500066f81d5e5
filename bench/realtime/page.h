/* The browser's side of freshet.v2, as far as the benchmark needs it: frames in, and acks out by
 * the rules of the JavaScript library. */
#pragma once

#include "bench/bots/bot.h"
#include "bench/realtime/web_socket.h"
#include "native-client/session/session.h"

/* Set the first four members, and zero the rest. */
typedef struct Page {
    void (*on_event)(void *data, const FreshetEvent *event, Micros now);
    void *data;
    const BotOptions *login; /* NULL to watch the open view. */
    const char *secret;      /* Optional. */

    WebContext *context;
    WebSocket socket;
    Schema *schema;
    Replica replica;
    Traffic traffic;
    Buffer ticket; /* As JSON, from a transfer. */
    Receipts receipts;
    uint32_t epoch, events_received;
    Events events;
    Decoder decoder;
    Buffer scratch;
} Page;

void page_open(Page *page, Address gateway);
void page_close(Page *page);

/* Sends the ack, if one is due, and reads what has come. */
void page_serve(Page *page, Micros now);
Micros page_next_ack(const Page *page);
