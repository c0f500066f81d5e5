#include "tests/helpers/stub_zone.h"

#include "protocol/schema.h"
#include "protocol/values/json.h"
#include "support/memory.h"

#include <arpa/inet.h>

StubZone *stub_zone_start(const char *name) {
    Failure failure;
    StubZone *zone = NEW(StubZone);
    zone->certificate = certificate_obtain(&(CertificateOptions){0}, &failure);
    zone->transport = transport_open(&(TransportOptions){.listen = &(Address){.ip = IP_LOOPBACK},
                                                         .peers_max = 32,
                                                         .certificate = zone->certificate},
                                     0, &failure);
    cr_assert(zone->certificate && zone->transport, "%s", failure.text);
    zone->address = transport_address(zone->transport);
    stub_zone_answer(zone, MESSAGE_WELCOME,
                     formatted("[{\"name\":\"bob\",\"resume\":\"%s-token\",\"commands\":0,"
                               "\"zone\":\"%s\",\"transferred\":true}]",
                               name, name));
    return zone;
}

void stub_zone_crash(StubZone *zone) {
    transport_close(zone->transport);
    zone->transport = NULL;
}

void stub_zone_stop(StubZone *zone) {
    stub_zone_crash(zone);
    certificate_destroy(zone->certificate);
    decoder_free(&zone->decoder);
    buffer_free(&zone->heard);
    buffer_free(&zone->scratch);
    free(zone->answer_items);
    free(zone);
}

static void greet(StubZone *zone, Peer *peer) {
    Schema *schema = schema_create(
        &(FreshetSchema){.id = "stub",
                         .kinds = FRESHET_KINDS({.name = "thing"}),
                         .commands = FRESHET_FIELDS({.name = "note", .type = FRESHET_INT})},
        &(Failure){0});
    zone->peer = peer;
    peer_send_message(peer, schema_encode(schema, &zone->scratch));
    schema_destroy(schema);
}

static void hear(StubZone *zone, Bytes bytes) {
    Message message;
    cr_assert(message_decode(&zone->decoder, bytes, &message, &(Failure){0}));
    buffer_append_text(&zone->heard, message_name(message.type));
    json_write(&zone->heard, freshet_list(message.items.next, message.items.left));
    buffer_append_text(&zone->heard, "\n");
    if (message.type != MESSAGE_LOGIN) return;
    zone->logins++;
    stub_zone_send(zone, zone->answer, zone->answer_items);
}

void stub_zone_run(StubZone *zone, Micros now) {
    if (!zone->transport) return;
    for (TransportEvent event; transport_poll(zone->transport, now, &event);) {
        if (event.type == TRANSPORT_CONNECTED) greet(zone, event.peer);
        if (event.type == TRANSPORT_MESSAGE) hear(zone, event.bytes);
    }
    transport_flush(zone->transport, now);
}

void stub_zone_send(StubZone *zone, MessageType type, const char *items) {
    peer_send_message(zone->peer,
                      message_encode(&zone->scratch, type, parsed(items), STRUCTS_AS_MAPS));
}

void stub_zone_answer(StubZone *zone, MessageType type, const char *items) {
    free(zone->answer_items);
    zone->answer = type;
    zone->answer_items = copy_string(items);
}

const char *stub_zone_transfer(const StubZone *zone, const char *more_keys) {
    return formatted("[{\"address\":\"%s\",\"zone\":\"there\",\"fingerprint\":\"%s\"%s}]",
                     address_text(zone->address).text, zone->certificate->fingerprint.text,
                     more_keys);
}
