#include "bench/relay/command.h"

#include "bench/link/catalog.h"
#include "bench/relay/relay.h"
#include "support/flags.h"
#include "support/log.h"
#include "support/signals.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

enum {
    DEFAULT_LISTEN_PORT = DEFAULT_PORT + 1,
    UNSET = -1,
    SECONDS_MAX = 1000000
};

/* A condition that is UNSET keeps the named link's value. */
typedef struct Arguments {
    HostPort listen, to;
    const char *link, *blackout;
    double rate, up_rate, rtt, jitter, loss, burst, reorder, duplicate, seconds;
    int64_t queue, mtu, seed, max_clients;
    bool tcp, bulk;
} Arguments;

static void parse_flags(Arguments *given, int argc, char **argv) {
    char link_help[sizeof(LinkNames) + 16];
    snprintf(link_help, sizeof link_help, "start from %s", link_catalog_names().text);
    const Flag flags[] = {
        {"listen", "HOST:PORT", "where clients connect (127.0.0.1:48889)",
         .address = &given->listen},
        {"to", "HOST:PORT", "the server (" DEFAULT_ADDRESS ")", .address = &given->to},
        {"tcp", NULL, "relay TCP instead of UDP; loss then shows as a stall", .on = &given->tcp},
        {"link", "NAME", link_help, .text = &given->link},
        {"rate", "KBIT", "kbit/s each way, headers included (unlimited)", .number = &given->rate,
         .min = 0.1, .max = 1e8},
        {"up-rate", "KBIT", "another rate towards the server", .number = &given->up_rate,
         .min = 0.1, .max = 1e8},
        {"queue", "BYTES", "the queue in front of the rate (262144)", .integer = &given->queue,
         .min = 1, .max = 1 << 26},
        {"rtt", "MS", "round-trip time", .number = &given->rtt, .max = 60000},
        {"jitter", "MS", "more or less delay, each way", .number = &given->jitter, .max = 60000},
        {"loss", "PERCENT", "packets lost, each way", .number = &given->loss, .max = 100},
        {"burst", "PACKETS", "lose in runs of this mean length", .number = &given->burst, .min = 1,
         .max = 10000},
        {"reorder", "PERCENT", "datagrams held back for 60 ms", .number = &given->reorder,
         .max = 100},
        {"duplicate", "PERCENT", "datagrams that arrive twice", .number = &given->duplicate,
         .max = 100},
        {"mtu", "BYTES", "drop larger datagrams, headers included", .integer = &given->mtu,
         .min = 68, .max = 65535},
        {"blackout", "AFTER,LASTS", "lose everything for a while; seconds from the first client",
         .text = &given->blackout},
        {"bulk", NULL, "share the downlink with an endless download", .on = &given->bulk},
        {"seed", "N", "of the random choices (0)", .integer = &given->seed},
        {"max-clients", "N", "clients at once (500)", .integer = &given->max_clients, .min = 1,
         .max = 100000},
        {"seconds", "S", "stop after this long", .number = &given->seconds, .min = 0.001,
         .max = SECONDS_MAX},
        {.name = NULL},
    };
    const Usage usage = {
        .program = "freshet-bench link",
        .summary = "Relays a game through a simulated network. Each client gets its own link.",
        .flags = flags,
    };
    flags_parse(&usage, argc, argv);
}

static LinkBlackout parse_blackout(const char *text) {
    char *end;
    double after = strtod(text, &end);
    double lasts = end != text && *end == ',' ? strtod(end + 1, &end) : 0;
    if (*end || !(after >= 0 && lasts > 0 && after + lasts <= SECONDS_MAX))
        usage_error("--blackout takes AFTER,LASTS in seconds, such as 10,3, not '%s'", text);
    return (LinkBlackout){from_seconds(after), from_seconds(lasts)};
}

static LinkOptions named_link(const char *name) {
    if (!name) return (LinkOptions){0};
    const NamedLink *named = link_catalog_find(name);
    if (!named) usage_error("unknown link '%s'; the links are %s", name, link_catalog_names().text);
    return named->options;
}

static LinkOptions link_options(const Arguments *given) {
    LinkOptions link = named_link(given->link);
    link.seed = given->seed;
    link.stream = given->tcp;
    link.bulk_transfer = given->bulk;
    if (given->rate != UNSET) link.rate_kbit_per_s = given->rate;
    if (given->up_rate != UNSET) link.up.rate_kbit_per_s = given->up_rate;
    if (given->queue != UNSET) link.queue_bytes = given->queue;
    if (given->rtt != UNSET) link.rtt_ms = given->rtt;
    if (given->jitter != UNSET) link.jitter_ms = given->jitter;
    if (given->loss != UNSET) link.loss_percent = given->loss;
    if (given->burst != UNSET) link.burst_packets = given->burst;
    if (given->reorder != UNSET) link.reorder_percent = given->reorder;
    if (given->duplicate != UNSET) link.duplicate_percent = given->duplicate;
    if (given->mtu != UNSET) link.mtu_bytes = given->mtu;
    if (given->blackout) link.blackouts[0] = parse_blackout(given->blackout);
    if (given->bulk && link.rate_kbit_per_s == 0) usage_error("--bulk needs --rate or --link");
    return link;
}

static Relay *open_relay(const Arguments *given, Failure *failure) {
    if (!given->to.port) usage_error("--to needs a port other than 0");
    RelayOptions options = {.link = link_options(given), .max_clients = given->max_clients};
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
    given.rate = given.up_rate = given.rtt = given.jitter = UNSET;
    given.loss = given.burst = given.reorder = given.duplicate = UNSET;
    given.queue = given.mtu = UNSET;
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
