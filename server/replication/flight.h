/* The sync packets on their way, and what each carried. Zero is an empty log. */
#pragma once

#include "protocol/sync/ack.h"
#include "server/replication/slots.h"

enum {
    PACKETS_IN_FLIGHT_MAX = 256
};

typedef struct SentPacket {
    Stamp tick;
    Micros sent_at;
    uint64_t total_bytes; /* All that the connection has sent, up to and including this. */
    uint32_t wire_bytes;
    uint32_t together_bytes; /* What left at the same moment, ahead of it. */
    uint16_t slot_count;
    Sequence sequence;
    bool has_echo, has_view;
    bool arrived;
} SentPacket;

typedef struct Flight {
    ARRAY(SentPacket) packets; /* Oldest first: those whose fate is known, then the others. */
    SlotList slots;            /* Those of each packet in turn. */
    size_t known_packets, known_slots;
    Sequence next_sequence;
    uint64_t sent_bytes, known_bytes;
} Flight;

/* Fills in the packet's sequence, slot count and total. */
void flight_add(Flight *flight, SentPacket packet, const SlotIndex *slots, size_t slot_count);

/* These bytes follow the newest packet in its datagram, so it arrives only when they have. */
void flight_extend_newest(Flight *flight, size_t wire_bytes);

static inline size_t flight_packets_out(const Flight *flight) {
    return flight->packets.count - flight->known_packets;
}

static inline size_t flight_bytes_out(const Flight *flight) {
    return flight->sent_bytes - flight->known_bytes;
}

/* NEVER when none is out. */
static inline Micros flight_oldest_sent_at(const Flight *flight) {
    return flight_packets_out(flight) ? flight->packets.items[flight->known_packets].sent_at
                                      : NEVER;
}

/* How many packets an ack of `newest` decides; 0 if it is old, or names one that was never sent. */
size_t flight_decided_by(const Flight *flight, Sequence newest);

/* The oldest undecided packet becomes known. It lasts until the log is next changed. */
SentPacket *flight_decide_next(Flight *flight, const SlotIndex **slots);

void flight_forget_before(Flight *flight, Stamp tick);
void flight_free(Flight *flight);
