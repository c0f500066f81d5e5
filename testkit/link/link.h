/* A simulated network path between one client and its server. It holds no socket and reads no
 * clock, and the same seed and traffic give the same arrivals, however often it is polled.
 *
 *     link_send -> MTU -> queue -> bottleneck -> loss -> delay, jitter -> link_receive
 *
 * Each direction has a pipeline and random numbers of its own. Loss comes after the bottleneck, as
 * on a radio, so a lost packet has still used its share of the rate.
 */
#pragma once

#include "support/buffer.h"
#include "support/clock.h"

#include <stdbool.h>

enum {
    LINK_DATAGRAM_HEADER_BYTES = 28, /* IPv4 and UDP. */
    LINK_SEGMENT_HEADER_BYTES = 52,  /* IPv4 and TCP with timestamps. */
    LINK_SEGMENT_BYTES = 1448,
    LINK_CHANGES_MAX = 8,
    LINK_BLACKOUTS_MAX = 4,
    LINK_ZERO = -1 /* In an override, where 0 keeps the old value. */
};

typedef struct Link Link;

typedef enum LinkDirection {
    LINK_DOWN, /* To the client. */
    LINK_UP,
    LINK_DIRECTIONS
} LinkDirection;

/* What can differ between directions and over time. See LinkOptions for the meanings. */
typedef struct LinkConditions {
    double rate_kbit_per_s;
    int64_t queue_bytes;
    double rtt_ms, jitter_ms;
    double loss_percent;
} LinkConditions;

typedef struct LinkChange {
    Micros after;
    LinkConditions to; /* An override. */
} LinkChange;

typedef struct LinkBlackout {
    Micros after, lasts;
} LinkBlackout;

/* Zero is a perfect link. */
typedef struct LinkOptions {
    uint64_t seed;
    double rate_kbit_per_s; /* Headers count. 0 is unlimited. */
    int64_t queue_bytes;    /* In front of the bottleneck (256 KiB). */
    int64_t bucket_bytes;   /* A token bucket: after a pause, this much passes at once. */
    double rtt_ms;          /* Each direction takes half. */
    double jitter_ms;       /* Either way, in each direction. It never reorders. */
    double loss_percent;    /* In each direction. */
    double burst_packets;   /* The mean run of losses (Gilbert-Elliott). 0 is independent loss. */
    double reorder_percent; /* The share that is held back while others overtake. */
    double reorder_ms;      /* For how long (60). */
    double duplicate_percent;
    int64_t mtu_bytes; /* Larger datagrams vanish. Headers count. 0 is unlimited. */

    Micros start;                         /* Changes and blackouts are timed from here. */
    LinkChange changes[LINK_CHANGES_MAX]; /* In order of time; each builds on the last. */
    LinkBlackout blackouts[LINK_BLACKOUTS_MAX];
    LinkConditions down, up; /* Overrides, which also win over `changes`. */

    bool bulk_transfer; /* An endless TCP download competes for the downlink's queue. */

    /* Behave like TCP: every write arrives once, whole and in order. A lost one holds up those
     * behind it until it has been retransmitted, and a full queue refuses writes. */
    bool stream;
} LinkOptions;

typedef struct LinkCount {
    uint64_t packets; /* Datagrams, or writes to a stream. */
    uint64_t wire_bytes;
} LinkCount;

/* Competing traffic is not counted. */
typedef struct LinkCounters {
    LinkCount offered;
    LinkCount delivered;  /* Duplicates too. */
    LinkCount dropped;    /* For any reason. */
    LinkCount overflowed; /* The part of `dropped` that met a full queue. */
    LinkCount retransmitted;
} LinkCounters;

Link *link_create(const LinkOptions *options);
void link_destroy(Link *link);

/* Replaces every option but `seed` and `stream`. What is on its way stays on its way. */
void link_reconfigure(Link *link, const LinkOptions *options, Micros now);

/* Returns false only for a stream that is full. Like UDP, a datagram link keeps its drops quiet. */
bool link_send(Link *link, LinkDirection direction, Bytes payload, Micros now);

/* Whether link_send would return false. */
bool link_is_full(Link *link, LinkDirection direction, Micros now);

/* The payload lasts until the next link_receive in the same direction. */
bool link_receive(Link *link, LinkDirection direction, Micros now, Bytes *payload);

/* When to call link_receive next, or NEVER when the link is empty. It may be early, since a packet
 * that is still queued can yet be lost, but it is never late. */
Micros link_next_arrival_in(const Link *link, LinkDirection direction);

const LinkCounters *link_counters(const Link *link, LinkDirection direction);

/* The truth, which no real sender knows, with every default filled in. A blackout is a loss of
 * 100%. */
LinkConditions link_conditions(const Link *link, LinkDirection direction, Micros now);
LinkConditions schedule_conditions(const LinkOptions *options, LinkDirection direction, Micros now);

/* The first moment after `now` at which the conditions may differ, or NEVER. */
Micros schedule_next_change(const LinkOptions *options, Micros now);
