/* Whole clients on real sockets, in one loop. Each is native or a browser, and may be behind a
 * simulated link of its own. */
#pragma once

#include "bench/measure/meter.h"
#include "bench/realtime/page.h"
#include "bench/relay/relay.h"

typedef struct RealClientOptions {
    Address to; /* The server, or a browser's gateway. */
    bool is_browser;
    const LinkOptions *link; /* NULL for none. */
    BotOptions login;
    const char *secret;
    bool watches, logs_in;

    void (*on_event)(void *data, const FreshetEvent *event, Micros now);
    void (*act)(void *data, Micros now); /* Optional: after its events, and at `wake_at`. */
    void *data;
} RealClientOptions;

typedef struct RealClient {
    RealClientOptions options;
    Bot bot;   /* It logs in, and notes a failure. */
    Page page; /* In place of `bot.client`, for a browser. */
    const Replica *replica;
    Micros wake_at, served_at;
    size_t watched; /* Its place in the turn's set. */
    LinkOptions link;
    Relay *relay, *former_relay;
} RealClient;

typedef ARRAY(RealClient *) RealClients;

RealClient *real_clients_add(RealClients *clients, const RealClientOptions *options);

/* Sleeps until there is work, a signal or `deadline`, and does what there is to do. */
void real_clients_turn(RealClients *clients, Micros deadline);

/* The same in two halves, around the wait of a loop that has other work too. */
void real_clients_watch(RealClients *clients, PollSet *set);
void real_clients_serve(RealClients *clients, const PollSet *set);

void real_clients_close(RealClients *clients);

/* For one that has a link. */
MeterReading real_client_meter(const RealClient *client);
