#include "bench/process/commands.h"

#include "bench/link/arguments.h"
#include "bench/process/programs.h"
#include "bench/relay/relay.h"
#include "support/log.h"
#include "support/program/flags.h"
#include "support/program/signals.h"

#include <inttypes.h>
#include <stdlib.h>

static void log_counters(const char *direction, const LinkCounters *counters) {
    log_info("%s: %" PRIu64 " packets offered (%" PRIu64 " B), %" PRIu64 " delivered (%" PRIu64
             " B), %" PRIu64 " dropped (%" PRIu64 " by the queue), %" PRIu64 " retransmitted",
             direction, counters->offered.packets, counters->offered.wire_bytes,
             counters->delivered.packets, counters->delivered.wire_bytes, counters->dropped.packets,
             counters->overflowed.packets, counters->retransmitted.packets);
}

int relay_command(int argc, char **argv) {
    HostPort listen = {DEFAULT_HOST, DEFAULT_PORT + 1}, to = {DEFAULT_HOST, DEFAULT_PORT};
    LinkArguments link = {0};
    double seconds = 0;
    uint32_t max_clients = 0;
    bool tcp = false;
    const LinkFlags link_flags = link_flags_for(&link);
    const Flag flags[] = {
        {"listen", "HOST:PORT", "where clients connect (127.0.0.1:48889)", .address = &listen},
        {"to", "HOST:PORT", "the server (" DEFAULT_ADDRESS ")", .address = &to},
        {"tcp", NULL, "relay TCP instead of UDP; loss then shows as a stall", .on = &tcp},
        {"max-clients", "N", "clients at once (500)", .count = &max_clients, .min = 1,
         .max = 100000},
        {"seconds", "S", "stop after this long", .number = &seconds, .min = 0.001, .max = 1e6},
        {0}};
    const char *summary =
        "Relays a game through a simulated network. Each client gets its own link.";
    flags_parse(&(Usage){"freshet-bench link", .summary = summary, flags, link_flags.table}, argc,
                argv);
    if (!to.port) usage_error("--to needs a port other than 0");
    RelayOptions options = {.link = link_options_from(&link), max_clients};
    options.link.stream = tcp;
    options.listen = address_or_give_up(&listen);
    options.to = address_or_give_up(&to);

    Failure failure;
    Relay *relay = relay_open(&options, &failure);
    if (!relay) give_up("%s", failure.text);
    signals_catch();
    log_info("listening on %s (%s), relaying to %s:%u", address_text(relay_address(relay)).text,
             tcp ? "TCP" : "UDP", to.host, to.port);

    /* The short turns catch a signal that comes just before poll(). */
    Micros end = seconds > 0 ? clock_now() + from_seconds(seconds) : NEVER;
    for (Micros now; (now = clock_now()) < end && !signals_stop_requested();)
        relay_service(relay, MIN(end, now + MILLIS(250)));

    RelayTotals totals = relay_totals(relay);
    log_info("clients: %" PRIu64 " relayed, %" PRIu64 " tries refused", totals.clients,
             totals.refused);
    log_counters("down", &totals.counters[LINK_DOWN]);
    log_counters("up", &totals.counters[LINK_UP]);
    relay_close(relay);
    return EXIT_SUCCESS;
}
