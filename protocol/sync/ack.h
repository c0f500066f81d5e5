/* What a client tells the server about the packets that it has applied. */
#pragma once

#include "protocol/message.h"
#include "protocol/ticks.h"

enum {
    ACK_EARLIER_BITS = 32
};

typedef struct Applied {
    Sequence newest;
    uint32_t earlier; /* Bit i: packet newest - 1 - i. */
} Applied;

typedef struct Ack {
    Applied applied;
    uint16_t held_ms;    /* Between reading the newest packet and sending this. */
    uint16_t arrival_ms; /* The client's clock at that reading, which shows one-way delay. */
    uint16_t blind_ms;   /* How much earlier the packet may have come without being read. */
    uint32_t events;
} Ack;

/* What the screen showed when a command was given. */
typedef struct Sight {
    Tick render_tick;
    uint8_t render_256ths;
    Applied applied;
} Sight;

/* `sequence` must be newer than the newest. */
void applied_add(Applied *applied, Sequence sequence);
bool applied_has(Applied applied, Sequence sequence);

Bytes ack_encode(const Ack *ack, Buffer *out);
bool ack_decode(Items items, Ack *ack);
Bytes sight_encode(const Sight *sight, Buffer *out);
bool sight_decode(Items items, Sight *sight);

/* A probe takes a sequence number as a sync packet does, and only asks for an ack. */
Bytes probe_encode(Sequence sequence, Buffer *out);
bool probe_decode(Items items, Sequence *sequence);
