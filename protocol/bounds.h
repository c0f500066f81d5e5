/* The numbers that both ends of a connection rely on. docs/protocol.md explains them. */
#pragma once

#include "protocol/values/value.h"
#include "support/clock.h"

enum {
    PROTOCOL_VERSION = 2,

    DATAGRAM_BYTES_MAX = 1200,
    UDP_IP_HEADER_BYTES = 28,
    ENET_HEADER_BYTES = 10,   /* Of an unsequenced packet alone in its datagram. */
    ENET_RESERVED_BYTES = 28, /* ENet fragments a packet that leaves less than this of the MTU. */
    PACKET_BYTES_MAX = DATAGRAM_BYTES_MAX - ENET_RESERVED_BYTES,
    SEALING_BYTES = 18, /* What encryption adds to a packet. */
    RECORD_BYTES_MAX = 1024,

    /* The frame (60), tag and slot (19), id (100), kind and owned (9), and motion (209). */
    RECORD_FIXED_BITS_MAX = 400,
    RECORD_HEIGHT_BITS_MAX = 88, /* What a game with height adds to that. */
    RECORD_ROTATION_BITS_MAX = 24,
    STEP_REPORT_FIXED_BYTES_MAX = 96, /* All but the predicted fields, with its envelope. */
    EXPIRES_MS_MAX = 60 * 60 * 1000,
    EXPIRING_ENVELOPE_BYTES = 6, /* The most that having any adds to a packet's envelope. */
    EXPIRING_HEADER_BYTES_MAX = 8,
    EXPIRING_OVERHEAD_BYTES = EXPIRING_ENVELOPE_BYTES + EXPIRING_HEADER_BYTES_MAX,
    EXPIRING_VALUE_BYTES_MAX = RECORD_BYTES_MAX - EXPIRING_OVERHEAD_BYTES,
    MESSAGE_BYTES_MAX = 16 * 1024,
    PLAYER_FIELD_MESSAGE_BYTES_MAX = 256 * 1024, /* The one sort of event that may be longer. */
    SCHEMA_BYTES_MAX = 4 * 1024 * 1024,
    COMMAND_BYTES_MAX = 4 * 1024,
    INPUT_BYTES_MAX = 512, /* It must fit one packet at ENet's smallest MTU. */
    BLOB_BYTES_MAX = 16 * 1024 * 1024,
    EVENT_WINDOW_BYTES = 384 * 1024, /* Sent ahead of the count in a client's ack. */
    GATEWAY_SECRET_BYTES_MIN = 16,
    ZONE_BYTES_MAX = 64,
    TICKET_BYTES_MAX = 256,

    COMMANDS_PER_SECOND_MAX = 100,
    COMMAND_BURST_MAX = 512,
    COMMANDS_UNCONFIRMED_MAX = 256,

    KINDS_MAX = 256,
    OPS_MAX = 256, /* Commands, and events. */
    FIELDS_MAX = 64,
    SLOTS_MAX = 1 << 16,
    EPOCHS = 128, /* One byte of msgpack. */
    WORLD_UNITS_MAX = 1 << 19,
    ACK_EVERY_PACKETS = 16,
};

#define ACK_INTERVAL MILLIS(100)     /* Unless the server allows more... */
#define ACK_INTERVAL_MAX MILLIS(400) /* ...up to this. */
#define INPUT_LIFETIME SECONDS(1)
#define HEARTBEAT_INTERVAL SECONDS(2)
/* Silence is all that a page can see of its link. */
#define BROWSER_HEARTBEAT_INTERVAL SECONDS(1)
#define SILENCE_TIMEOUT SECONDS(10)
