/* freshet.v1: the sync stream is spelled out as JSON, for clients that have no decoder. */
#include "gateway/freshet/conversation.h"

#include "gateway/freshet/downlink.h"
#include "protocol/sync/ack.h"
#include "protocol/sync/packet.h"

typedef struct V1 {
    Conversation talk;

    /* What a probe needs to pass for a sync. */
    uint8_t epoch;
    bool knows_tick;
    Tick tick;
    Micros tick_arrived_at;
} V1;

/* Empty if it cannot be read. It then goes unacknowledged, like one that was lost. */
static Bytes spell_out(V1 *v1, Items items) {
    Browser *browser = &v1->talk.browser;
    Buffer *json = browser_blank_json(browser);
    downlink_write_sync(json, v1->talk.schema->schema, items, &browser->shared->decoder.arena);
    return buffer_bytes(json);
}

static void on_sync(V1 *v1, Items items, Micros now) {
    SyncPacket packet;
    Bytes frame = spell_out(v1, items);
    if (!frame.size || !sync_packet_decode(items, &packet)) return;
    conversation_queue_sync(&v1->talk, frame, now);
    v1->knows_tick = true;
    v1->tick = packet.tick;
    v1->tick_arrived_at = now;
}

/* This dialect has no probe, so an empty sync stands in. Clients set their clocks by its tick, and
 * would take an old one for delay, so the last tick is moved on by the time since. */
static void on_probe(V1 *v1, Items items, Micros now) {
    Sequence sequence;
    if (!v1->knows_tick || !probe_decode(items, &sequence)) return;
    uint32_t tick_rate = v1->talk.schema->schema->game.tick_rate;
    Tick tick = v1->tick + (Tick)((now - v1->tick_arrived_at) * tick_rate / SECONDS(1));
    Items empty = items_of(FRESHET_LIST_OF(freshet_int(sequence), freshet_int(v1->epoch),
                                           freshet_int(tick), freshet_bytes("", 0)));
    conversation_queue_probe(&v1->talk, spell_out(v1, empty), now);
}

static bool decode(V1 *v1, Bytes bytes, Message *message) {
    return message_decode(&v1->talk.browser.shared->decoder, bytes, message, &(Failure){0});
}

static void on_packet(V1 *v1, Bytes bytes, Micros now) {
    Message message;
    if (!v1->talk.schema || !decode(v1, bytes, &message)) return;
    if (message.type == MESSAGE_SYNC) on_sync(v1, message.items, now);
    if (message.type == MESSAGE_PROBE) on_probe(v1, message.items, now);
}

static void on_message(V1 *v1, Bytes bytes, Micros now) {
    Message message;
    MessageType type = message_peek(bytes);
    if (type == MESSAGE_WORLD && decode(v1, bytes, &message))
        v1->epoch = (uint8_t)take_uint(&message.items, UINT8_MAX);
    if (type == MESSAGE_SCHEMA) { /* It is another server's, whose worlds and ticks are its own. */
        v1->epoch = 0;
        v1->knows_tick = false;
    }
    conversation_on_message(&v1->talk, bytes, now);
}

static void on_server(Browser *browser, const TransportEvent *event, Micros now) {
    if (event->type == TRANSPORT_MESSAGE) on_message((V1 *)browser, event->bytes, now);
    if (event->type == TRANSPORT_PACKET) on_packet((V1 *)browser, event->bytes, now);
}

const Dialect V1_DIALECT = {
    .browser_bytes = sizeof(V1),
    .frame_bytes_max = UPLINK_FRAME_BYTES_MAX,
    .can_resume = true,
    .finish = conversation_finish,
    .on_frame = conversation_on_frame,
    .on_server = on_server,
    .has_state = conversation_has_state,
    .take_state = conversation_take_state,
    .write_close = conversation_write_close,
};
