/* A server on loopback that says only what a test tells it to, such as what no real zone would. */
#pragma once

#include "protocol/message.h"
#include "protocol/security/certificate.h"
#include "protocol/transport/transport.h"
#include "tests/helpers/check.h"

typedef struct StubZone {
    Certificate *certificate;
    Transport *transport; /* NULL once it has crashed. */
    Address address;
    Peer *peer;         /* The newest. */
    MessageType answer; /* To each login. */
    char *answer_items;
    size_t logins;
    Buffer heard; /* A line for each message: its type's name, and its items as JSON. */
    Decoder decoder;
    Buffer scratch;
} StubZone;

/* Its game has one command, `note`. It welcomes everybody until told otherwise. */
StubZone *stub_zone_start(const char *name);
void stub_zone_stop(StubZone *zone);
void stub_zone_crash(StubZone *zone);
void stub_zone_run(StubZone *zone, Micros now);

/* `items` is a JSON array of what follows the type. */
void stub_zone_send(StubZone *zone, MessageType type, const char *items);
void stub_zone_answer(StubZone *zone, MessageType type, const char *items);

#define STUB_TICKET(commands) ",\"ticket\":\"t1\",\"commands\":" #commands

/* The items of a transfer to this zone. `more_keys` is empty, or JSON that starts with a comma. */
const char *stub_zone_transfer(const StubZone *zone, const char *more_keys);
