/* The msgpack envelope around a packet's records. */
#pragma once

#include "protocol/message.h"
#include "protocol/motion.h"

/* What the player's own entities in this packet already reflect. */
typedef struct Echo {
    uint32_t commands;
    uint32_t input; /* 0 when none is held. */
    uint32_t input_age_ticks;
    uint32_t released_input; /* When none is held: the last that was. */
    Bytes step_report;
} Echo;

static inline uint32_t echo_last_input(const Echo *echo) {
    return echo->input ? echo->input : echo->released_input;
}

typedef struct ViewNote {
    uint64_t entity;
    Point point;
    uint32_t radius_units;
} ViewNote;

typedef struct StatusNote {
    uint32_t players;
    uint16_t rtt_ms;
    uint16_t loss_permille;
    uint32_t rate_bytes_per_s;
    uint16_t ack_interval_ms;
} StatusNote;

typedef struct SyncPacket {
    Sequence sequence;
    uint8_t epoch;
    Tick tick;
    Bytes records;
    bool has_echo, has_view, has_status;
    Echo echo;
    ViewNote view;
    StatusNote status;
    Bytes events; /* See expiring.h. */
} SyncPacket;

enum {
    SYNC_ENVELOPE_BYTES = 13,     /* With no notes and fewer than 256 bytes of records. */
    SYNC_ENVELOPE_BYTES_MAX = 80, /* Events bring their own part of it. */
};

Bytes sync_packet_encode(const SyncPacket *packet, Buffer *out);
bool sync_packet_decode(Items items, SyncPacket *packet);
