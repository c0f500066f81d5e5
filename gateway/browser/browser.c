#include "gateway/browser/browser.h"

#include "gateway/browser/dialect.h"
#include "protocol/bounds.h"
#include "protocol/message.h"
#include "protocol/values/text.h"
#include "support/memory.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PROBE_INTERVAL SECONDS(3)
#define KEEPALIVE_INTERVAL SECONDS(20) /* Routers and proxies drop a WebSocket that is idle. */
#define PONG_WAIT_MIN SECONDS(5)       /* A gateway that was itself held up must ask first. */

enum {
    INBOX_BYTES_MAX = 32 * 1024, /* The frame that crosses it is still taken. */
    /* JSON is six times as long as msgpack at worst, so the server's window always fits. */
    OUTBOX_BYTES_MAX = 8 * EVENT_WINDOW_BYTES,
    FRAME_BYTES_MAX = 1024 * 1024, /* Up to here, one that is too long only gets an error. */
    /* Pings go in between, so a slow link is heard from while it carries a long frame. */
    PIECE_BYTES_MAX = 8 * 1024,
    UNANSWERED_PROBES_MAX = 32, /* The ws package hangs up on 64 pings that it reads at once. */
    FRAME_BURST_SECONDS = 8,
    BINARY_FLAG_BYTES = 1, /* In front of each frame in the inbox. */
};

Browser *browser_create(const Dialect *dialect, SharedScratch *shared, Ip ip, Micros now) {
    uint32_t frame_rate = shared->options.frames_per_second_max;
    Browser *browser = allocate(1, dialect->browser_bytes);
    *browser = (Browser){.dialect = dialect,
                         .shared = shared,
                         .ip = ip,
                         .frame_limit = rate_limit(frame_rate, FRAME_BURST_SECONDS * frame_rate),
                         .close_code = CLOSE_NORMAL,
                         .opened_at = now,
                         .asked_at = NEVER,
                         .heard_at = now,
                         .probed_at = now};
    shared->counters.browsers++;
    if (dialect->start) dialect->start(browser);
    return browser;
}

void browser_destroy(Browser *browser) {
    browser_hang_up(browser, LEAVE_RESUMABLE);
    browser->dialect->finish(browser);
    buffer_free(&browser->partial_frame);
    buffer_free(&browser->long_frame_copy);
    shared_schema_release(browser->schema);
    queue_free(&browser->inbox);
    queue_free(&browser->outbox);
    if (browser->handover) handover_free(browser->handover);
    free(browser->handover);
    free(browser);
}

void shared_scratch_free(SharedScratch *shared) {
    decoder_free(&shared->decoder);
    arena_free(&shared->arena);
    buffer_free(&shared->message);
    buffer_free(&shared->json);
    shared_schema_release(shared->newest_schema);
}

/* On the stream, unlike a disconnect, it is reliable and comes after the last command. */
static void send_leave(Peer *peer, SharedScratch *shared, uint32_t linger_ms) {
    FreshetValue items = linger_ms ? FRESHET_LIST_OF(freshet_int(linger_ms)) : freshet_none();
    peer_send_message(peer,
                      message_encode(&shared->message, MESSAGE_LEAVE, items, STRUCTS_AS_ARRAYS));
}

void browser_hang_up(Browser *browser, LeaveMode mode) {
    Peer *peer = browser->peer;
    browser->peer = NULL;
    browser->target = NULL;
    browser->ended = true;
    if (!peer) return;
    if (!browser->connected) {
        peer_abandon(peer, true);
        return;
    }
    if (mode == LEAVE_FOR_GOOD || !browser->dialect->can_resume)
        send_leave(peer, browser->shared, 0);
    else if (mode == LEAVE_BRIEF)
        send_leave(peer, browser->shared, browser->shared->options.linger_ms);
    peer_close(peer, NULL, NULL);
}

void browser_dismiss(Browser *browser, LeaveMode mode, const char *code, const char *text) {
    if (browser->ended) return;
    Buffer *json = browser_blank_json(browser);
    if (!strcmp(code, CODE_LIMIT) || !strcmp(code, CODE_FULL)) browser->close_code = CLOSE_POLICY;
    browser->dialect->write_close(json, code, text);
    queue_push(&browser->outbox, buffer_bytes(json));
    browser_hang_up(browser, mode);
}

void browser_refuse(Browser *browser, Refusal refusal) {
    if (browser->ended) return;
    refusals_note(&browser->shared->counters.refusals, refusal, browser->ip);
    /* A slow reader may resume. One that floods may not. */
    browser_dismiss(browser, refusal == REFUSAL_UNREAD ? LEAVE_RESUMABLE : LEAVE_FOR_GOOD,
                    REFUSALS[refusal].code, REFUSALS[refusal].text);
    browser->close_code = refusal == REFUSAL_FRAME_SIZE ? CLOSE_TOO_BIG : CLOSE_POLICY;
}

void browser_move(Browser *browser, const TransferTarget *target, Micros now) {
    browser->peer = NULL;
    browser->connected = false;
    browser->has_moved = true;
    browser->target = target;
    browser->transfers++;
    browser->moved_at = now;
}

Buffer *browser_blank_json(Browser *browser) {
    browser->shared->json.size = 0;
    return &browser->shared->json;
}

void browser_send(Browser *browser, Bytes frame) {
    if (browser->ended) return;
    if (queue_size_bytes(&browser->outbox) + frame.size <= OUTBOX_BYTES_MAX) {
        queue_push(&browser->outbox, frame);
        return;
    }
    /* The reason should not wait behind megabytes, and a resume brings those events again. */
    queue_free(&browser->outbox);
    browser_refuse(browser, REFUSAL_UNREAD);
}

void browser_send_schema(Browser *browser, SharedSchema *schema) {
    if (browser->schema) { /* It is a whole transfer behind. */
        browser_send(browser, buffer_bytes(&schema->json));
        return;
    }
    browser->schema = shared_schema_hold(schema);
    browser_send(browser, text_bytes(""));
}

static Incoming held_frame(Bytes held) {
    return (Incoming){.bytes = {held.data + BINARY_FLAG_BYTES, held.size - BINARY_FLAG_BYTES},
                      .binary = held.data[0]};
}

static void drain_inbox(Browser *browser, Micros now) {
    while (browser->inbox.count && browser->connected && !browser->ended) {
        Incoming frame = held_frame(queue_front(&browser->inbox));
        if (!browser->dialect->on_frame(browser, frame, now)) return;
        queue_pop(&browser->inbox);
    }
}

static void hear(Browser *browser, Micros now) {
    browser->heard_at = now;
    browser->asked_at = NEVER;
    browser->unprobed_bytes = 0;
    browser->unanswered_probes = 0;
}

static void probe(Browser *browser) {
    browser->probe_due |= !browser->ended && browser->unanswered_probes < UNANSWERED_PROBES_MAX;
}

/* Each piece counts, so neither long frames nor endless empty fragments get around the limit. */
static void count_frame(Browser *browser, Micros now) {
    if (!rate_limit_take(&browser->frame_limit, now)) browser_refuse(browser, REFUSAL_FRAME_RATE);
}

/* False if the frame has to wait in the inbox. */
static bool pass_at_once(Browser *browser, Incoming frame, Micros now) {
    const Dialect *dialect = browser->dialect;
    if (frame.binary && dialect->on_packet) {
        if (browser->connected) dialect->on_packet(browser, frame.bytes, now);
        return true;
    }
    return !browser->inbox.count && browser->connected &&
           frame.bytes.size <= dialect->frame_bytes_max && dialect->on_frame(browser, frame, now);
}

/* From WebTransport, where it may fall between the pieces of a WebSocket's frame. */
static void receive_whole(Browser *browser, Incoming frame, Micros now) {
    count_frame(browser, now);
    if (browser->ended) return;
    hear(browser, now);
    if (pass_at_once(browser, frame, now)) return;
    Buffer held = {0};
    *buffer_extend(&held, BINARY_FLAG_BYTES) = frame.binary;
    buffer_append(&held, frame.bytes.data,
                  MIN(frame.bytes.size, browser->dialect->frame_bytes_max + 1));
    queue_push(&browser->inbox, buffer_bytes(&held));
    buffer_free(&held);
    drain_inbox(browser, now);
}

static void receive_records(Browser *browser, Micros now) {
    Handover *handover = browser->handover;
    for (StreamRecord record; handover_next_record(handover, &record);) {
        if (record.kind == RECORD_KIND_CONFIRMATION) {
            count_frame(browser, now);
            continue;
        }
        bool binary = record.kind == RECORD_KIND_PACKET;
        /* A WebSocket's text is checked likewise. */
        handover->is_broken = !binary && !text_is_valid(record.bytes);
        if (!handover->is_broken) receive_whole(browser, (Incoming){record.bytes, binary}, now);
    }
    if (!handover->is_broken || browser->ended) return;
    browser->shared->counters.bad_frames++;
    browser_dismiss(browser, LEAVE_RESUMABLE, CODE_PROTOCOL,
                    "A move to or from WebTransport broke");
}

static void receive_notice(Browser *browser, Bytes notice, Micros now) {
    if (!browser->handover) browser->handover = NEW(Handover);
    handover_on_notice(browser->handover, notice);
    if (handover_is_move_back(notice)) browser_use_websocket(browser);
    receive_records(browser, now);
}

static bool take_from_websocket(Browser *browser, Incoming frame, Micros now) {
    if (!frame.binary || !browser->dialect->on_packet || !handover_is_notice(frame.bytes))
        return pass_at_once(browser, frame, now);
    receive_notice(browser, frame.bytes, now);
    return true;
}

void browser_on_stream(Browser *browser, Bytes bytes, Micros now) {
    browser->shared->counters.received_bytes += bytes.size;
    handover_on_stream(browser->handover, bytes);
    receive_records(browser, now);
}

void browser_on_datagram(Browser *browser, Bytes datagram, Micros now) {
    browser->shared->counters.received_bytes += datagram.size;
    if (datagram.size && datagram.data[0] == browser->transfers)
        receive_whole(browser, (Incoming){{datagram.data + 1, datagram.size - 1}, true}, now);
    else
        count_frame(browser, now);
}

void browser_receive(Browser *browser, FramePiece piece, Micros now) {
    browser->shared->counters.received_bytes += piece.bytes.size;
    browser->frame_bytes += piece.bytes.size;
    if (browser->frame_bytes > FRAME_BYTES_MAX) browser_refuse(browser, REFUSAL_FRAME_SIZE);
    count_frame(browser, now);
    if (browser->ended) return;
    hear(browser, now);
    Buffer *frame = &browser->partial_frame;
    /* The usual frame is whole and need not wait, so it is not copied. */
    if (piece.last && !frame->size &&
        take_from_websocket(browser, (Incoming){piece.bytes, piece.binary}, now)) {
        browser->frame_bytes = 0;
        return;
    }
    if (!frame->size) *buffer_extend(frame, BINARY_FLAG_BYTES) = piece.binary;
    size_t room_bytes = BINARY_FLAG_BYTES + browser->dialect->frame_bytes_max + 1 - frame->size;
    buffer_append(frame, piece.bytes.data, MIN(piece.bytes.size, room_bytes));
    if (!piece.last) return;
    if (!take_from_websocket(browser, held_frame(buffer_bytes(frame)), now))
        queue_push(&browser->inbox, buffer_bytes(frame));
    frame->size = browser->frame_bytes = 0;
    drain_inbox(browser, now);
}

/* A ping carries its number, because a browser may answer only the newest of several. It is text,
 * because libwebsockets closes a connection whose pong is not UTF-8. */
static Bytes ping_payload(Browser *browser) {
    snprintf(browser->ping_text, sizeof browser->ping_text, "%08" PRIx32, browser->pings_sent);
    return text_bytes(browser->ping_text);
}

void browser_on_pong(Browser *browser, Bytes payload, Micros now) {
    char text[sizeof browser->ping_text] = {0}, *end;
    if (browser->pongs_owed)
        browser->pongs_owed--;
    else
        count_frame(browser, now);
    if (payload.size != sizeof text - 1) return;
    uint32_t number = (uint32_t)strtoul(memcpy(text, payload.data, payload.size), &end, 16);
    if (end != text + payload.size) return;
    if (number - browser->pings_answered > browser->pings_sent - browser->pings_answered) return;
    browser->pings_answered = number;
    hear(browser, now);
}

/* The transport's own words name the server's address, which is no business of a browser's. */
static const char *public_reason(const TransportEvent *event) {
    if (!strcmp(event->code, CODE_UNREACHABLE)) return "The game server does not answer";
    if (!strcmp(event->code, CODE_LOST)) return "Lost the connection to the game server";
    if (!strcmp(event->code, CODE_UNTRUSTED))
        return "The gateway and the game server do not trust each other";
    return event->text;
}

/* The server takes this only as a connection's first message. */
static void report_address(Browser *browser) {
    SharedScratch *shared = browser->shared;
    if (!shared->options.gateway_secret) return;
    IpText ip = ip_text(browser->ip);
    FreshetValue items = FRESHET_LIST_OF(freshet_string(shared->options.gateway_secret),
                                         freshet_string(ip.text), freshet_bool(true));
    if (!shared->options.secret_is_optional) items.length--;
    peer_send_message(browser->peer, message_encode(&shared->message, MESSAGE_FORWARDED, items,
                                                    STRUCTS_AS_ARRAYS));
}

void browser_on_server(Browser *browser, const TransportEvent *event, Micros now) {
    if (event->type == TRANSPORT_CLOSED) {
        browser->peer = NULL;
        browser_dismiss(browser, LEAVE_RESUMABLE, event->code, public_reason(event));
        return;
    }
    if (event->type == TRANSPORT_CONNECTED) report_address(browser);
    browser->connected = true;
    browser->dialect->on_server(browser, event, now);
    drain_inbox(browser, now);
}

void browser_update(Browser *browser, Micros now) {
    drain_inbox(browser, now);
    if (browser->ended) return;
    if (browser->dialect->update) browser->dialect->update(browser, now);
    if (!browser_wants_input(browser)) hear(browser, now); /* It is we who do not listen. */
    if (now - browser->heard_at >= SILENCE_TIMEOUT && browser->asked_at <= now - PONG_WAIT_MIN) {
        browser_dismiss(browser, LEAVE_RESUMABLE, CODE_LOST, "The connection went silent");
    } else if (now - MAX(browser->heard_at, browser->probed_at) >= PROBE_INTERVAL) {
        probe(browser);
        browser->probed_at = now;
        browser->asked_at = MIN(browser->asked_at, now);
    } else if (browser_is_on_webtransport(browser) &&
               now - browser->probed_at >= KEEPALIVE_INTERVAL) {
        probe(browser);
        browser->probed_at = now;
    }
}

bool browser_is_idle(const Browser *browser) {
    return !browser->dialect->update && !browser->inbox.count && !browser->target &&
           !browser->ended && !browser->probation;
}

bool browser_wants_input(const Browser *browser) {
    return browser->ended || queue_size_bytes(&browser->inbox) < INBOX_BYTES_MAX;
}

/* Nothing but a ping may come between the pieces of a WebSocket's frame. */
static bool has_notice(const Browser *browser) {
    return browser->handover && browser->handover->notices.count &&
           (browser_is_on_webtransport(browser) || !browser->long_frame_sent_bytes);
}

bool browser_has_output(const Browser *browser, Micros now) {
    if (browser->ping_due || browser->probe_due || has_notice(browser)) return true;
    if (browser_is_on_webtransport(browser)) return false;
    return browser->long_frame.size || browser->outbox.count || browser->ended ||
           browser->dialect->has_state(browser, now);
}

static Outgoing next_ping(Browser *browser, bool is_numbered) {
    browser->pings_sent += is_numbered;
    browser->ping_due &= !is_numbered;
    browser->probe_due = false;
    browser->unprobed_bytes = 0;
    browser->unanswered_probes++;
    browser->pongs_owed++;
    return (Outgoing){.type = OUTGOING_PING, .bytes = ping_payload(browser)};
}

static void end_long_frame(Browser *browser) {
    if (browser->long_frame_copy.size) {
        browser->long_frame_copy.size = 0;
    } else {
        shared_schema_release(browser->schema);
        browser->schema = NULL;
    }
    browser->long_frame = (Bytes){0};
    browser->long_frame_sent_bytes = 0;
}

static Outgoing next_piece(Browser *browser) {
    Bytes frame = browser->long_frame;
    size_t start = browser->long_frame_sent_bytes, size = MIN(frame.size - start, PIECE_BYTES_MAX);
    Buffer *piece = browser_blank_json(browser);
    buffer_append(piece, frame.data + start, size);
    browser->long_frame_sent_bytes += size;
    bool has_more = start + size < frame.size;
    if (!has_more) end_long_frame(browser);
    return (Outgoing){OUTGOING_TEXT, buffer_bytes(piece), start > 0, has_more};
}

/* No UTF-8 starts as a msgpack array does, so a frame's first byte tells which it is. */
static Outgoing start_frame(Browser *browser, Bytes frame) {
    if (message_peek(frame) != MESSAGE_UNKNOWN)
        return (Outgoing){.type = OUTGOING_BINARY, .bytes = frame};
    if (frame.size <= PIECE_BYTES_MAX)
        return (Outgoing){.type = frame.size ? OUTGOING_TEXT : OUTGOING_NOTHING, .bytes = frame};
    buffer_append(&browser->long_frame_copy, frame.data, frame.size);
    browser->long_frame = buffer_bytes(&browser->long_frame_copy);
    return next_piece(browser);
}

/* State goes last, so it never overtakes the message that explains it. */
static Outgoing next_data(Browser *browser, Micros now) {
    if (browser->long_frame.size) return next_piece(browser);
    if (browser->outbox.count) {
        Bytes frame = queue_pop(&browser->outbox);
        if (frame.size) return start_frame(browser, frame);
        browser->long_frame = buffer_bytes(&browser->schema->json);
        return next_piece(browser);
    }
    if (browser->ended) return (Outgoing){.type = OUTGOING_CLOSE};
    if (!browser->dialect->has_state(browser, now)) return (Outgoing){.type = OUTGOING_NOTHING};
    return start_frame(browser, browser->dialect->take_state(browser, now));
}

Outgoing browser_next_frame(Browser *browser, Micros now) {
    bool is_numbered = browser->ping_due && !browser->long_frame.size;
    if (is_numbered || browser->probe_due) return next_ping(browser, is_numbered);
    if (has_notice(browser))
        return (Outgoing){.type = OUTGOING_BINARY, .bytes = queue_pop(&browser->handover->notices)};
    if (browser_is_on_webtransport(browser)) return (Outgoing){.type = OUTGOING_NOTHING};
    Outgoing frame = next_data(browser, now);
    browser->unprobed_bytes += frame.bytes.size;
    if (browser->unprobed_bytes >= PIECE_BYTES_MAX) probe(browser);
    return frame;
}

bool browser_use_stream(Browser *browser) {
    if (browser->long_frame_sent_bytes) return false;
    handover_move(browser->handover);
    return true;
}

void browser_use_websocket(Browser *browser) {
    /* The browser drops the pieces of a frame that the stream left unfinished. */
    if (browser_is_on_webtransport(browser)) browser->long_frame_sent_bytes = 0;
    handover_move_back(browser->handover);
}

Bytes browser_take_stream(Browser *browser, Micros now) {
    while ((browser->long_frame.size || browser->outbox.count) &&
           handover_has_room(browser->handover)) {
        Outgoing frame = next_data(browser, now);
        RecordKind text = frame.has_more ? RECORD_KIND_TEXT_PIECE : RECORD_KIND_TEXT;
        RecordKind kind = frame.type == OUTGOING_BINARY ? RECORD_KIND_PACKET : text;
        handover_write(browser->handover, (StreamRecord){kind, frame.bytes});
    }
    Bytes output = handover_take_output(browser->handover);
    browser->shared->counters.sent_bytes += output.size;
    return output;
}

Bytes browser_take_datagram(Browser *browser, Micros now) {
    if (!browser->dialect->has_state(browser, now)) return (Bytes){0};
    Bytes packet = browser->dialect->take_state(browser, now);
    browser->shared->counters.sent_bytes += packet.size;
    return packet;
}
