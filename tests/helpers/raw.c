#include "tests/helpers/raw.h"

#include "protocol/values/json.h"

/* A server sends little to a client that it does not hear from. */
static void acknowledge(Raw *raw, Items items) {
    receipts_add(&raw->receipts, (Sequence)take_uint(&items, UINT16_MAX), scenario_now(raw->run),
                 0);
    Ack ack = receipts_report(&raw->receipts, 0, scenario_now(raw->run));
    peer_send_packet(raw->peer, ack_encode(&ack, &raw->scratch));
}

static void on_message(Raw *raw, Bytes bytes) {
    Message message;
    SyncPacket packet;
    Failure failure;
    if (!message_decode(&raw->decoder, bytes, &message, &failure))
        cr_assert_fail("the server sent something unreadable: %s", failure.text);
    if (message.type == MESSAGE_SYNC && sync_packet_decode(message.items, &packet) &&
        packet.has_echo)
        raw->echo = packet.echo;
    bool is_packet = message.type == MESSAGE_SYNC || message.type == MESSAGE_PROBE;
    if (is_packet) acknowledge(raw, message.items);
    if (is_packet || message.type == MESSAGE_SCHEMA) return;
    /* A name reads better in a test than an index. */
    if (message.type == MESSAGE_EVENT) {
        FreshetValue *op = (FreshetValue *)&message.items.next[1];
        cr_assert(op->type == FRESHET_INT);
        *op = freshet_string(schema_event(raw->run->host->sim.schema, *op)->name);
    }
    buffer_append_text(&raw->transcript, message_name(message.type));
    json_write(&raw->transcript, freshet_list(message.items.next, message.items.left));
    buffer_append_text(&raw->transcript, "\n");
}

static void poll_transport(Station *station, Micros now) {
    Raw *raw = station->data;
    for (TransportEvent event; transport_poll(raw->transport, now, &event);) {
        if (event.type == TRANSPORT_CONNECTED) {
            raw->peer = event.peer;
        } else if (event.type == TRANSPORT_CLOSED) {
            raw->peer = NULL;
            buffer_printf(&raw->transcript, "close[\"%s\",\"%s\"]\n", event.code, event.text);
        } else {
            on_message(raw, event.bytes);
        }
    }
    transport_flush(raw->transport, now);
}

Raw *raw_connect(Scenario *run) {
    return raw_connect_from(run, 0);
}

Raw *raw_connect_from(Scenario *run, uint32_t ip) {
    Raw *raw = NEW(Raw);
    Failure failure;
    *raw = (Raw){.run = run, .station = scenario_add_station(run, NULL)};
    if (ip) raw->station->ip = ip;
    raw->station->port += (uint16_t)raw->station->index;
    raw->station->data = raw;
    raw->station->run = poll_transport;
    raw->trust = trust_create(&(TrustOptions){.server = {DEFAULT_HOST, DEFAULT_PORT}}, &failure);
    raw->transport =
        transport_open(&(TransportOptions){.io = &raw->station->io, .trust = raw->trust},
                       scenario_now(run), &failure);
    cr_assert(raw->transport, "%s", failure.text);

    Address server;
    address_resolve_at_once(&(HostPort){DEFAULT_HOST, DEFAULT_PORT}, &server);
    transport_connect(raw->transport, server, scenario_now(run));
    AWAIT(run, raw->peer, SECONDS(5));
    raw_replies(raw);
    return raw;
}

Raw *raw_join(Scenario *run, const char *name) {
    Raw *raw = raw_connect(run);
    raw_send(raw, MESSAGE_LOGIN, formatted("[\"%s\"]", name));
    assert_contains(raw_replies(raw), "welcome");
    return raw;
}

void raw_free(Raw *raw) {
    raw->station->run = NULL;
    transport_close(raw->transport);
    trust_destroy(raw->trust);
    decoder_free(&raw->decoder);
    buffer_free(&raw->scratch);
    buffer_free(&raw->transcript);
    free(raw);
}

void raw_send_bytes(Raw *raw, Bytes message) {
    cr_assert(raw->peer && peer_send_message(raw->peer, message), "%s",
              buffer_text(&raw->transcript));
    transport_flush(raw->transport, scenario_now(raw->run));
}

void raw_send(Raw *raw, MessageType type, const char *items) {
    raw_send_bytes(raw, message_encode(&raw->scratch, type, parsed(items), STRUCTS_AS_MAPS));
}

void raw_send_packet(Raw *raw, MessageType type, const char *items) {
    cr_assert(raw->peer, "%s", buffer_text(&raw->transcript));
    peer_send_packet(raw->peer,
                     message_encode(&raw->scratch, type, parsed(items), STRUCTS_AS_MAPS));
    transport_flush(raw->transport, scenario_now(raw->run));
}

const char *raw_replies(Raw *raw) {
    scenario_rest(raw->run, MILLIS(250));
    const char *replies = formatted("%s", buffer_text(&raw->transcript));
    raw->transcript.size = 0;
    return replies;
}
