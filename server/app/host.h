/* A whole server: its parts, and the tick that runs them in order. It is given the time. */
#pragma once

#include "server/requests/requests.h"
#include "server/sessions/sessions.h"

/* Zero means the default, or the game's own. */
typedef struct HostOptions {
    SimulationOptions sim;
    SessionsOptions sessions;
    const char *data_path; /* A folder, which is created and locked. A zone takes its place. */
    Backend *backend;      /* In place of either, for a store that outlasts the host. */
    uint32_t players_max;
    Micros drain_time; /* How long a stop waits for held worlds. */
    TokenOptions tokens;
    Micros claim_lifetime;      /* How long an unused name stays claimed. Zero is for ever. */
    Micros (*wall_clock)(void); /* Since 1970. Without it, `now` serves. */
    Micros (*clock)(void);      /* The one that `now` is from. Without it, a tick takes no time. */
} HostOptions;

typedef struct Host {
    HostOptions options;
    Simulation sim;
    Accounts accounts;
    Sessions sessions;
    Requests requests;

    Clocks clocks;
    Micros schedule_origin; /* Tick `schedule_tick` is due then, and the others follow from it. */
    Stamp schedule_tick;
    unsigned slow_ticks; /* In a row, each longer than a tick's time. */
    uint64_t missed_ticks;
    Micros drain_deadline;

    /* For measuring: sees each tick as it was sent. */
    void (*after_sending)(struct Host *host, void *data);
    void *after_sending_data;
} Host;

Host *host_create(const FreshetGame *game, const HostOptions *options, Micros now,
                  Failure *failure);

/* Reads the network and runs the ticks that are due. */
void host_update(Host *host, Micros now);
Micros host_next_tick_at(const Host *host);

/* Tells the game that a stop is wanted, and takes no more players or matches. Update on until
 * host_may_stop, which the worlds that the game holds can put off for the drain time. */
void host_drain(Host *host);
void host_release_worlds(Host *host); /* Ends that wait at once. */
bool host_may_stop(Host *host);

/* Ends the game and tells every client. Update on until the transport has no peers. */
void host_stop(Host *host);

/* False if some changes could not be saved. */
bool host_destroy(Host *host);

/* storage.c. Where the store lives, and when it writes. game/simulation.h says what goes into a
 * write. */
/* Locks the data folder, and loads the bans. */
bool storage_open(Host *host, Failure *failure);
void storage_end_tick(Host *host);

/* While writes fail, it tries on until a second signal. False if changes were lost. */
bool storage_close(Host *host);
