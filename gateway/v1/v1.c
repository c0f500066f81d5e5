/* freshet.v1: one frame for one message, in both directions. The browser acknowledges sync itself,
 * so the server's pacer measures the browser's link and not the short hop to the gateway. */
#include "gateway/browser/dialect.h"

#include "gateway/v1/downlink.h"
#include "gateway/v1/sync_queue.h"
#include "gateway/v1/uplink.h"
#include "protocol/sync/ack.h"
#include "protocol/sync/packet.h"
#include "protocol/values/value.h"

#define ANSWER_WAIT SECONDS(2)

enum {
    /* Far enough below the transport's own limit that sending never fails. */
    BACKLOG_BYTES_MAX = 256 * 1024,

    /* A frozen tab answers pings only until its browser's buffer for unread frames is full. So a
     * browser that says nothing gets no more syncs than this. Heartbeats are never answered. */
    UNANSWERED_SYNC_BYTES_MAX = 32 * 1024,
    HEARTBEAT_BYTES_MAX = 64,
};

typedef struct V1 {
    Browser browser;
    SharedSchema *schema;
    SyncQueue syncs;
    size_t unanswered_sync_bytes;
    Micros answered_at;
    TransferTarget target;
    bool awaits_login;  /* After a transfer. What comes before it was meant for the old server. */
    bool awaits_answer; /* To a login, which may wait for the store. Commands must not pass it. */

    /* What a probe needs to pass for a sync. */
    uint8_t epoch;
    bool knows_tick;
    Tick tick;
    Micros tick_arrived_at;

    Buffer input; /* The newest, as a message. */
    uint32_t input_number, streamed_input_number;

    /* Only to give our own errors the number that the server would. */
    bool welcomed;
    uint32_t commands;
} V1;

static void finish(Browser *browser) {
    V1 *v1 = (V1 *)browser;
    shared_schema_release(v1->schema);
    sync_queue_free(&v1->syncs);
    buffer_free(&v1->input);
    transfer_target_free(&v1->target);
}

static void send_input(V1 *v1, const Translation *input) {
    v1->input.size = 0;
    buffer_append(&v1->input, input->message.data, input->message.size);
    v1->input_number = input->input_number;
    peer_send_packet(v1->browser.peer, input->message);
}

/* The browser's frames are in order, but our two channels are not: a command could overtake the
 * input that came before it. */
static void send_after_input(V1 *v1, Bytes message) {
    if (v1->streamed_input_number != v1->input_number)
        peer_send_message(v1->browser.peer, buffer_bytes(&v1->input));
    v1->streamed_input_number = v1->input_number;
    peer_send_message(v1->browser.peer, message);
}

static void forward(V1 *v1, const Translation *translation) {
    switch (translation->type) {
    case MESSAGE_ACK: peer_send_packet(v1->browser.peer, translation->message); break;
    case MESSAGE_INPUT: send_input(v1, translation); break;
    case MESSAGE_SIGHT:
    case MESSAGE_COMMAND: send_after_input(v1, translation->message); break;
    default: peer_send_message(v1->browser.peer, translation->message);
    }
}

static void tell(Browser *browser, MessageType type, Items items) {
    Buffer *json = browser_blank_json(browser);
    const SharedSchema *shared = ((V1 *)browser)->schema;
    if (type == MESSAGE_EVENT && shared)
        downlink_write_event(json, shared->schema, items);
    else
        downlink_write_message(json, type, items);
    browser_send(browser, buffer_bytes(json));
}

static void reject(V1 *v1, MessageType type, const char *why) {
    Browser *browser = &v1->browser;
    browser->shared->counters.bad_frames++;
    /* A client that waits for a welcome or a refusal would not take an error for its answer. */
    if (type == MESSAGE_LOGIN && !v1->welcomed) {
        tell(browser, MESSAGE_REFUSED,
             items_of(FRESHET_LIST_OF(freshet_string(CODE_ARGS), freshet_string(why))));
        return;
    }
    /* The browser has counted this command, so the server must too. */
    if (type == MESSAGE_COMMAND)
        send_after_input(v1, MESSAGE(&browser->shared->message, MESSAGE_COMMAND, freshet_none(),
                                     freshet_none()));
    uint32_t number = type == MESSAGE_COMMAND && v1->welcomed ? v1->commands : 0;
    tell(browser, MESSAGE_ERROR,
         items_of(FRESHET_LIST_OF(freshet_int(number), freshet_string(why))));
}

static bool on_frame(Browser *browser, Incoming frame, Micros now) {
    V1 *v1 = (V1 *)browser;
    v1->unanswered_sync_bytes = 0;
    v1->answered_at = now;
    if (!v1->schema || v1->awaits_answer || peer_backlog_bytes(browser->peer) > BACKLOG_BYTES_MAX)
        return false;

    Translation translation;
    Failure failure;
    bool translated = uplink_translate(frame, peer_packet_bytes_max(browser->peer), browser->shared,
                                       &translation, &failure);
    if (v1->awaits_login && translation.type != MESSAGE_LOGIN) return true;
    v1->awaits_login = false;
    if (browser->probation && translation.type == MESSAGE_LOGIN && !translation.resumes) {
        browser_refuse(browser, browser->probation);
        return true;
    }
    if (translation.type == MESSAGE_LOGIN && !v1->welcomed) v1->commands = 0;
    if (translation.type == MESSAGE_COMMAND) v1->commands++;
    v1->awaits_answer = translated && translation.is_proper_login && !v1->welcomed;
    if (translated)
        forward(v1, &translation);
    else
        reject(v1, translation.type, failure.text);
    return true;
}

static void take_note_of(V1 *v1, Message message) {
    if (message.type == MESSAGE_WORLD) v1->epoch = (uint8_t)take_uint(&message.items, UINT8_MAX);
    if (message.type == MESSAGE_WELCOME) {
        FreshetValue welcome = take_value(&message.items);
        Items keys = items_of(FRESHET_LIST_OF(value_find(welcome, "commands")));
        v1->commands += take_u32(&keys);
        v1->browser.has_resumed |= value_equal(value_find(welcome, "resumed"), freshet_bool(true));
        v1->browser.has_played = true;
        v1->welcomed = true;
    }
    if (message.type == MESSAGE_WELCOME || message.type == MESSAGE_REFUSED) v1->target.hops = 0;
    if (message.type == MESSAGE_WELCOME || message.type == MESSAGE_REFUSED ||
        message.type == MESSAGE_ERROR)
        v1->awaits_answer = false;
}

/* A schema may have megabytes, so it is read and translated once for all browsers. */
static bool pass_on_schema(V1 *v1, Bytes bytes, Failure *failure) {
    SharedScratch *shared = v1->browser.shared;
    shared_schema_release(v1->schema);
    v1->schema = shared_schema_take(&shared->newest_schema, bytes, &shared->decoder, failure);
    if (!v1->schema) return false;
    if (!v1->schema->json.size) {
        Message message;
        if (!message_decode(&shared->decoder, bytes, &message, failure)) return false;
        downlink_write_message(&v1->schema->json, message.type, message.items);
    }
    browser_send_schema(&v1->browser, v1->schema);
    return true;
}

/* The browser logs in there itself, as on a new connection. Where "there" is, it is not told. */
static bool follow(V1 *v1, Items items, Micros now, Failure *failure) {
    Browser *browser = &v1->browser;
    Transfer transfer;
    if (!transfer_target_change(&v1->target, items, &transfer, failure)) return false;
    peer_abandon(browser->peer, false);
    browser_move(browser, &v1->target, now);
    shared_schema_release(v1->schema);
    v1->schema = NULL;
    while (v1->syncs.frames.count) sync_queue_pop(&v1->syncs);
    v1->input_number = v1->streamed_input_number = 0;
    v1->epoch = 0;
    v1->welcomed = v1->awaits_answer = v1->knows_tick = false;
    v1->awaits_login = true;
    tell(browser, MESSAGE_TRANSFER,
         items_of(FRESHET_LIST_OF(
             FRESHET_STRUCT_OF(freshet_named("zone", freshet_string(transfer.zone)),
                               freshet_named("ticket", freshet_string(transfer.ticket)),
                               freshet_named("commands", freshet_int(transfer.commands))))));
    return true;
}

static bool pass_on(V1 *v1, Bytes bytes, Micros now, Failure *failure) {
    if (message_peek(bytes) == MESSAGE_SCHEMA) return pass_on_schema(v1, bytes, failure);
    Message message;
    if (!message_decode(&v1->browser.shared->decoder, bytes, &message, failure)) return false;
    if (message.type == MESSAGE_TRANSFER) return follow(v1, message.items, now, failure);
    take_note_of(v1, message);
    if (message.type != MESSAGE_UNKNOWN) tell(&v1->browser, message.type, message.items);
    return true;
}

static void on_message(V1 *v1, Bytes bytes, Micros now) {
    Failure failure;
    if (pass_on(v1, bytes, now, &failure)) return;
    failure_prefix(&failure, "The server sent something unreadable");
    browser_dismiss(&v1->browser, LEAVE_FOR_GOOD, CODE_PROTOCOL, failure.text);
}

static bool has_state(const Browser *browser, Micros now) {
    const V1 *v1 = (const V1 *)browser;
    return v1->syncs.frames.count && (v1->unanswered_sync_bytes < UNANSWERED_SYNC_BYTES_MAX ||
                                      now - v1->answered_at < ANSWER_WAIT);
}

static Bytes take_state(Browser *browser, Micros now) {
    (void)now;
    V1 *v1 = (V1 *)browser;
    Bytes sync = sync_queue_pop(&v1->syncs);
    if (sync.size > HEARTBEAT_BYTES_MAX) v1->unanswered_sync_bytes += sync.size;
    return sync;
}

/* One that cannot be read goes unacknowledged, like one that was lost. */
static bool queue_sync(V1 *v1, Items items, Micros now) {
    SharedScratch *shared = v1->browser.shared;
    Buffer *json = browser_blank_json(&v1->browser);
    if (!downlink_write_sync(json, v1->schema->schema, items, &shared->decoder.arena)) return false;
    shared->counters.replaced_syncs += sync_queue_push(&v1->syncs, buffer_bytes(json), now);
    return true;
}

static void on_sync(V1 *v1, Items items, Micros now) {
    SyncPacket packet;
    if (!sync_packet_decode(items, &packet) || !queue_sync(v1, items, now)) return;
    v1->knows_tick = true;
    v1->tick = packet.tick;
    v1->tick_arrived_at = now;
}

/* This dialect has no probe, so an empty sync stands in. Clients set their clocks by its tick, and
 * would take an old one for delay, so the last tick is moved on by the time since. */
static void on_probe(V1 *v1, Items items, Micros now) {
    Sequence sequence;
    if (!v1->knows_tick || !probe_decode(items, &sequence)) return;
    Tick tick = v1->tick + (Tick)((now - v1->tick_arrived_at) * v1->schema->schema->game.tick_rate /
                                  SECONDS(1));
    queue_sync(v1,
               items_of(FRESHET_LIST_OF(freshet_int(sequence), freshet_int(v1->epoch),
                                        freshet_int(tick), freshet_bytes("", 0))),
               now);
    /* It measures the messages before it, so later ones must not pass it. Nor may it pass a sync.
     */
    while (has_state(&v1->browser, now)) browser_send(&v1->browser, take_state(&v1->browser, now));
}

static void on_packet(V1 *v1, Bytes bytes, Micros now) {
    Decoder *decoder = &v1->browser.shared->decoder;
    Message message;
    if (!v1->schema || !message_decode(decoder, bytes, &message, &(Failure){0})) return;
    if (message.type == MESSAGE_SYNC) on_sync(v1, message.items, now);
    if (message.type == MESSAGE_PROBE) on_probe(v1, message.items, now);
}

static void on_server(Browser *browser, const TransportEvent *event, Micros now) {
    if (event->type == TRANSPORT_MESSAGE) on_message((V1 *)browser, event->bytes, now);
    if (event->type == TRANSPORT_PACKET) on_packet((V1 *)browser, event->bytes, now);
}

static void write_close(Buffer *out, const char *code, const char *text) {
    downlink_write_message(out, MESSAGE_CLOSE,
                           items_of(FRESHET_LIST_OF(freshet_string(code), freshet_string(text))));
}

const Dialect V1_DIALECT = {
    .browser_bytes = sizeof(V1),
    .frame_bytes_max = V1_FRAME_BYTES_MAX,
    .can_resume = true,
    .finish = finish,
    .on_frame = on_frame,
    .on_server = on_server,
    .has_state = has_state,
    .take_state = take_state,
    .write_close = write_close,
};
