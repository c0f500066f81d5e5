#include "bench/commands.h"

#include "bench/link/arguments.h"
#include "bench/relay/relay.h"
#include "support/log.h"
#include "support/program/flags.h"
#include "support/program/signals.h"

#include <inttypes.h>
#include <stdlib.h>

enum {
    DEFAULT_LISTEN_PORT = DEFAULT_PORT + 1
};

typedef struct Arguments {
    HostPort listen, to;
    LinkArguments link;
    double seconds;
    int64_t max_clients;
    bool tcp;
} Arguments;

static void parse_flags(Arguments *given, int argc, char **argv) {
    const LinkFlags link_flags = link_flags_for(&given->link);
    const Flag flags[] = {
        {"listen", "HOST:PORT", "where clients connect (127.0.0.1:48889)",
         .address = &given->listen},
        {"to", "HOST:PORT", "the server (" DEFAULT_ADDRESS ")", .address = &given->to},
        {"tcp", NULL, "relay TCP instead of UDP; loss then shows as a stall", .on = &given->tcp},
        {"max-clients", "N", "clients at once (500)", .integer = &given->max_clients, .min = 1,
         .max = 100000},
        {"seconds", "S", "stop after this long", .number = &given->seconds, .min = 0.001,
         .max = 1e6},
        {.name = NULL},
    };
    const Usage usage = {
        .program = "freshet-bench link",
        .summary = "Relays a game through a simulated network. Each client gets its own link.",
        .flags = flags,
        .more_flags = link_flags.table,
    };
    flags_parse(&usage, argc, argv);
}

static Relay *open_relay(const Arguments *given, Failure *failure) {
    if (!given->to.port) usage_error("--to needs a port other than 0");
    RelayOptions options = {.link = link_options_from(&given->link, given->link.name),
                            .max_clients = given->max_clients};
    options.link.stream = given->tcp;
    bool resolved = address_resolve(&given->listen, &options.listen, failure) &&
                    address_resolve(&given->to, &options.to, failure);
    return resolved ? relay_open(&options, failure) : NULL;
}

static void log_counters(const char *direction, const LinkCounters *counters) {
    log_info("%s: %" PRIu64 " packets offered (%" PRIu64 " B), %" PRIu64 " delivered (%" PRIu64
             " B), %" PRIu64 " dropped (%" PRIu64 " by the queue), %" PRIu64 " retransmitted",
             direction, counters->offered.packets, counters->offered.wire_bytes,
             counters->delivered.packets, counters->delivered.wire_bytes, counters->dropped.packets,
             counters->overflowed.packets, counters->retransmitted.packets);
}

static void log_totals(RelayTotals totals) {
    log_info("clients: %" PRIu64 " relayed, %" PRIu64 " tries refused", totals.clients,
             totals.refused);
    log_counters("down", &totals.counters[LINK_DOWN]);
    log_counters("up", &totals.counters[LINK_UP]);
}

int relay_command(int argc, char **argv) {
    Arguments given = {.listen = {DEFAULT_HOST, DEFAULT_LISTEN_PORT},
                       .to = {DEFAULT_HOST, DEFAULT_PORT}};
    parse_flags(&given, argc, argv);

    Failure failure;
    Relay *relay = open_relay(&given, &failure);
    if (!relay) {
        log_error("%s", failure.text);
        return EXIT_FAILURE;
    }
    signals_catch();
    log_info("listening on %s (%s), relaying to %s:%u", address_text(relay_address(relay)).text,
             given.tcp ? "TCP" : "UDP", given.to.host, given.to.port);

    /* The short turns catch a signal that comes just before poll(). */
    Micros end = given.seconds > 0 ? clock_now() + from_seconds(given.seconds) : NEVER;
    for (Micros now; (now = clock_now()) < end && !signals_stop_requested();)
        relay_service(relay, MIN(end, now + MILLIS(250)));

    log_totals(relay_totals(relay));
    relay_close(relay);
    return EXIT_SUCCESS;
}
