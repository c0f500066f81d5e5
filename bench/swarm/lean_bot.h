/* A player that costs the server what a real one does, and us far less: it walks and acknowledges
 * by the client library's rules, but reads no records. It holds no socket and reads no clock. */
#pragma once

#include "bench/bots/workload.h"
#include "native-client/session/receipts.h"
#include "protocol/sync/packet.h"
#include "support/memory.h"

#define TEXT_UNREADABLE "the server sent something unreadable"

/* A browser gives its name, and a native client its place in the schema. */
typedef struct WalkCommand {
    const char *name;
    int64_t index;
} WalkCommand;

/* A walk that a bot asked for. */
typedef struct Order {
    uint64_t entity;
    Point to;
    Micros sent_at;
} Order;

typedef ARRAY(Order) Orders;

/* Totals since the start. */
typedef struct SwarmTally {
    uint32_t playing, lost;
    uint64_t packets, payload_bytes;
    uint64_t missed_packets; /* Native only. Over TCP, it is the gateway that drops them. */
    Micros behind; /* How long the average bot has been kept from its socket beyond reason. */
    Micros cpu;
    Failure first_loss;
} SwarmTally;

/* What the bots of one swarm share. */
typedef struct Troop {
    const Workload *workload;
    const char *prefix;
    WalkCommand walk;
    Space space;
    Orders orders;
    SwarmTally tally;
    Micros now, blind; /* Of the squad being served: how long its socket had gone unwatched. */
    Decoder decoder;
    Buffer scratch;
} Troop;

typedef struct LeanBot {
    Troop *troop;
    void *link; /* The wire's. NULL while there is no connection. */
    uint32_t index, events_received;
    uint8_t epoch;
    bool lost;
    Micros move_at;
    Receipts receipts;
    uint64_t entity; /* 0 until it plays. */
    Space space;     /* Of its world. */
    FreshetPoint home;
    Random random;
} LeanBot;

typedef struct BotName {
    char text[64];
} BotName;

LeanBot lean_bot_create(Troop *troop, uint32_t index, uint64_t seed);
BotName lean_bot_name(const LeanBot *bot);

/* Any message but `schema`, which the wire answers with a login. */
void lean_bot_on_message(LeanBot *bot, Message *message);
void lean_bot_on_loss(LeanBot *bot, const char *reason);

/* Each returns whether one is due, and the wire then sends it. */
bool lean_bot_take_walk(LeanBot *bot, FreshetPoint *to);
bool lean_bot_take_ack(LeanBot *bot, Ack *ack);
