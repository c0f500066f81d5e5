#include "gateway/dialect.h"

#include "protocol/message.h"
#include "support/memory.h"

#include <string.h>

#define PROBE_AFTER SECONDS(30)
#define DEAD_AFTER SECONDS(360) /* A tab that is frozen for five minutes may not even pong. */

enum {
    INBOX_BYTES_MAX = 32 * 1024, /* The frame that crosses it is still taken. */
    OUTBOX_BYTES_MAX = 1024 * 1024,
    BINARY_FLAG_BYTES = 1, /* In front of each frame in the inbox. */
};

Browser *browser_create(const Dialect *dialect, Commons *commons, Peer *peer, Micros now) {
    Browser *browser = allocate(1, dialect->browser_bytes);
    *browser = (Browser){
        .dialect = dialect, .commons = commons, .peer = peer, .heard_at = now, .probed_at = now};
    commons->counters.browsers++;
    if (dialect->start) dialect->start(browser);
    if (!peer) browser_dismiss(browser, PARTING_FOR_GOOD, CODE_FULL, "The server is full");
    return browser;
}

void browser_destroy(Browser *browser) {
    browser_hang_up(browser, PARTING_RESUMABLE);
    browser->dialect->finish(browser);
    buffer_free(&browser->partial_frame);
    queue_free(&browser->inbox);
    queue_free(&browser->outbox);
    free(browser);
}

void commons_free(Commons *commons) {
    decoder_free(&commons->decoder);
    arena_free(&commons->arena);
    buffer_free(&commons->message);
    buffer_free(&commons->json);
}

void browser_hang_up(Browser *browser, Parting parting) {
    Peer *peer = browser->peer;
    browser->peer = NULL;
    browser->ended = true;
    if (!peer) return;
    if (!browser->connected) {
        peer_abandon(peer, true);
        return;
    }
    /* On the stream, unlike a disconnect, it is reliable and comes after the last command. */
    if (parting == PARTING_FOR_GOOD || !browser->dialect->can_resume)
        peer_send_message(peer, message_encode(&browser->commons->message, MESSAGE_LEAVE,
                                               freshet_none(), STRUCTS_AS_ARRAYS));
    peer_close(peer, NULL, NULL);
}

void browser_dismiss(Browser *browser, Parting parting, const char *code, const char *text) {
    if (browser->ended) return;
    Buffer *json = browser_blank_json(browser);
    browser->dialect->write_close(json, code, text);
    queue_push(&browser->outbox, buffer_bytes(json));
    browser_hang_up(browser, parting);
}

Buffer *browser_blank_json(Browser *browser) {
    browser->commons->json.size = 0;
    return &browser->commons->json;
}

void browser_send(Browser *browser, Bytes frame) {
    if (browser->ended) return;
    if (queue_size_bytes(&browser->outbox) + frame.size <= OUTBOX_BYTES_MAX) {
        queue_push(&browser->outbox, frame);
        return;
    }
    /* The reason should not wait behind a megabyte, and a resume brings those events again. */
    queue_free(&browser->outbox);
    browser_dismiss(browser, PARTING_RESUMABLE, CODE_LIMIT, "Too many messages went unread");
}

static void drain_inbox(Browser *browser, Micros now) {
    while (browser->inbox.count && browser->connected && !browser->ended) {
        Bytes held = queue_front(&browser->inbox);
        Incoming frame = {.bytes = {held.data + BINARY_FLAG_BYTES, held.size - BINARY_FLAG_BYTES},
                          .binary = held.data[0]};
        if (!browser->dialect->on_frame(browser, frame, now)) return;
        queue_pop(&browser->inbox);
    }
}

void browser_receive(Browser *browser, FramePiece piece, Micros now) {
    if (browser->ended) return;
    browser->heard_at = now;
    Buffer *frame = &browser->partial_frame;
    if (!frame->size) *buffer_extend(frame, BINARY_FLAG_BYTES) = piece.binary;
    size_t room_bytes = BINARY_FLAG_BYTES + browser->dialect->frame_bytes_max + 1 - frame->size;
    buffer_append(frame, piece.bytes.data, MIN(piece.bytes.size, room_bytes));
    if (!piece.last) return;
    queue_push(&browser->inbox, buffer_bytes(frame));
    frame->size = 0;
    drain_inbox(browser, now);
}

/* A ping carries its number, because a browser may answer only the newest of several. */
void browser_on_pong(Browser *browser, Bytes payload, Micros now) {
    uint32_t number;
    if (payload.size != sizeof number) return;
    memcpy(&number, payload.data, sizeof number);
    if (number - browser->pings_answered > browser->pings_sent - browser->pings_answered) return;
    browser->pings_answered = number;
    browser->heard_at = now;
}

/* The transport's own words name the server's address, which is no business of a browser's. */
static const char *public_reason(const TransportEvent *event) {
    if (!strcmp(event->code, CODE_UNREACHABLE)) return "The game server does not answer";
    if (!strcmp(event->code, CODE_LOST)) return "Lost the connection to the game server";
    return event->text;
}

void browser_on_server(Browser *browser, const TransportEvent *event, Micros now) {
    if (event->type == TRANSPORT_CLOSED) {
        browser->peer = NULL;
        browser_dismiss(browser, PARTING_RESUMABLE, event->code, public_reason(event));
        return;
    }
    browser->connected = true;
    browser->dialect->on_server(browser, event, now);
    drain_inbox(browser, now);
}

void browser_update(Browser *browser, Micros now) {
    drain_inbox(browser, now);
    if (browser->ended) return;
    if (browser->dialect->update) browser->dialect->update(browser, now);
    if (now - MAX(browser->heard_at, browser->probed_at) < PROBE_AFTER) return;
    browser->ping_due = true;
    browser->probed_at = now;
}

bool browser_is_dead(const Browser *browser, Micros now) {
    return now - browser->heard_at >= DEAD_AFTER;
}

bool browser_wants_input(const Browser *browser) {
    return browser->ended || queue_size_bytes(&browser->inbox) < INBOX_BYTES_MAX;
}

bool browser_has_output(const Browser *browser, Micros now) {
    return browser->ping_due || browser->outbox.count || browser->ended ||
           browser->dialect->has_state(browser, now);
}

/* State goes last, so it never overtakes the message that explains it. */
Outgoing browser_next_frame(Browser *browser, Micros now) {
    if (browser->ping_due) {
        browser->ping_due = false;
        browser->pings_sent++;
        Bytes number = {(const uint8_t *)&browser->pings_sent, sizeof browser->pings_sent};
        return (Outgoing){OUTGOING_PING, number};
    }
    if (browser->outbox.count) return (Outgoing){OUTGOING_TEXT, queue_pop(&browser->outbox)};
    if (browser->ended) return (Outgoing){.type = OUTGOING_CLOSE};
    if (!browser->dialect->has_state(browser, now)) return (Outgoing){.type = OUTGOING_NOTHING};
    Bytes state = browser->dialect->take_state(browser, now);
    return (Outgoing){state.size ? OUTGOING_TEXT : OUTGOING_NOTHING, state};
}
