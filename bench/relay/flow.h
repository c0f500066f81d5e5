/* The relay's clients, whatever the protocol. */
#pragma once

#include "bench/relay/relay.h"
#include "support/memory.h"

enum {
    /* From one socket in one turn, so that a flood starves nobody. */
    READS_PER_TURN_MAX = 64
};

/* One direction of a TCP connection. The states follow each other in this order. */
typedef enum PipeState {
    PIPE_OPEN,
    PIPE_DRAINING, /* The source has ended; the news is in the link, behind the data. */
    PIPE_FLUSHING, /* The news is out of the link, and waits for the kernel to send the data. */
    PIPE_DONE
} PipeState;

typedef struct Pipe {
    PipeState state;
    Bytes unwritten; /* Out of the link, but not yet taken by the destination. */
} Pipe;

typedef struct Flow {
    Address client;
    Link *link;
    int sources[LINK_DIRECTIONS]; /* Where each direction is read. A UDP client has no socket. */
    Pipe pipes[LINK_DIRECTIONS];
    bool broken; /* It ends with a reset. */
    Micros active_at;
} Flow;

struct Relay {
    RelayOptions options;
    const struct Carrier *carrier;
    int listener;
    Micros listener_rests_until;
    ARRAY(Flow) flows;
    RelayTotals past;     /* The counters of live flows are not in here yet. */
    size_t first_watched; /* In a set: the sources of each flow, then the listener. */
};

/* NULL when there is no room or no upstream socket. The flow lasts until the next open or close. */
Flow *flow_open(Relay *relay, Address client, int client_socket, Micros now);
void flow_close(Relay *relay, size_t index);
void flow_add_counters(const Flow *flow, RelayTotals *totals);

static inline LinkDirection opposite(LinkDirection direction) {
    return direction == LINK_UP ? LINK_DOWN : LINK_UP;
}

/* What one direction of a flow waits for. */
typedef struct Wish {
    bool read, write;
    Micros wake_at;
} Wish;

/* What UDP and TCP do differently. */
typedef struct Carrier {
    void (*on_listener)(Relay *relay, Micros now);
    void (*read)(Flow *flow, LinkDirection direction, Micros now);
    void (*write)(const Relay *relay, Flow *flow, LinkDirection direction, Micros now);
    Wish (*wish)(Flow *flow, LinkDirection direction, Micros now);
} Carrier;

extern const Carrier UDP_CARRIER, TCP_CARRIER;
