/* A client with only the transport, to say what the library never would. */
#pragma once

#include "tests/helpers/scenario.h"

typedef struct Raw {
    Scenario *run;
    Station *station;
    Trust *trust;
    Transport *transport;
    Peer *peer; /* NULL unless it is connected. */
    Decoder decoder;
    Buffer scratch;
    Buffer transcript; /* A line of JSON for each message but the schema, with its type's name. */
    Echo echo;         /* The newest. */
    Receipts receipts; /* It acknowledges every packet, and no event. */
} Raw;

/* These return once the schema, or the welcome and the world, have come and been taken. */
Raw *raw_connect(Scenario *run);
Raw *raw_connect_from(Scenario *run, uint32_t ip);
Raw *raw_join(Scenario *run, const char *name);

/* Call it before scenario_stop. */
void raw_free(Raw *raw);

void raw_send_bytes(Raw *raw, Bytes message);

/* `items` is a JSON array of what follows the type. */
void raw_send(Raw *raw, MessageType type, const char *items);
void raw_send_packet(Raw *raw, MessageType type, const char *items);

/* Waits a quarter of a second, and takes what has come since the last call. */
const char *raw_replies(Raw *raw);
