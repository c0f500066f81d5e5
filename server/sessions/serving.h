/* Whose turn it is, and what gives when a tick runs out of time. Zero has no connections. */
#pragma once

#include "server/world/entity.h"

struct Connection;
struct FreshetServer;

/* Kept apart from the connection, so that a tick does not read the idle ones. */
typedef struct Booking {
    Stamp tick;   /* When it next needs serving. */
    double place; /* In virtual time. Under overload the lowest goes first. */
    struct Connection *connection;
} Booking;

typedef struct Serving {
    ARRAY(Booking) bookings; /* In the order of the host's connections. */
    ARRAY(Booking) agenda;   /* Those that are due in this tick. */
    double virtual_time;     /* The cost served so far to each that was due. */
    double new_view_cost;    /* Of the latest first turn in a world. */
    bool far_behind;         /* The last tick had no time for a third of its agenda. */
} Serving;

/* Makes it one of its host's connections. A tick drops it once it is closed. */
void serving_add(struct Connection *connection);

/* Has this tick send its commands, whether it is its turn or not. */
void serving_wake(const struct Connection *connection);

/* The same, for one that has been shown another world. */
void serving_expect_new_view(const struct Connection *connection);

void serving_run_tick(struct FreshetServer *host);
void serving_free(Serving *serving);
