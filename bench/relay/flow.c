#include "bench/relay/flow.h"

#include "bench/relay/socket.h"
#include "support/log.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

static Flow *refuse(Relay *relay, Address client, const char *cause) {
    /* A UDP client is refused anew with each datagram. */
    LogLevel level = relay->past.refused++ ? LOG_LEVEL_DEBUG : LOG_LEVEL_WARN;
    log_line(level, "cannot relay %s: %s", address_text(client).text, cause);
    return NULL;
}

Flow *flow_open(Relay *relay, Address client, int client_socket, Micros now) {
    RelayOptions *options = &relay->options;
    if (relay->flows.count >= options->max_clients)
        return refuse(relay, client, "too many clients");
    int upstream = socket_connect(options->to, options->link.stream);
    if (upstream < 0) return refuse(relay, client, strerror(errno));

    if (!options->link.start) options->link.start = now;
    LinkOptions link = options->link;
    link.seed += relay->past.clients++;
    Flow flow = {
        .client = client,
        .link = link_create(&link),
        .sources = {[LINK_DOWN] = upstream, [LINK_UP] = client_socket},
        .active_at = now,
    };
    log_debug("%s came", address_text(client).text);
    ARRAY_PUSH(relay->flows, flow);
    return &relay->flows.items[relay->flows.count - 1];
}

void flow_close(Relay *relay, size_t index) {
    Flow *flow = &relay->flows.items[index];
    log_debug("%s went", address_text(flow->client).text);
    for (LinkDirection direction = 0; direction < LINK_DIRECTIONS; direction++) {
        if (flow->sources[direction] < 0) continue;
        if (flow->broken) socket_reset_on_close(flow->sources[direction]);
        close(flow->sources[direction]);
    }
    flow_add_counters(flow, &relay->past);
    link_destroy(flow->link);
    ARRAY_SWAP_REMOVE(relay->flows, index);
}

static void add(LinkCount *total, LinkCount count) {
    total->packets += count.packets;
    total->wire_bytes += count.wire_bytes;
}

void flow_add_counters(const Flow *flow, RelayTotals *totals) {
    for (LinkDirection direction = 0; direction < LINK_DIRECTIONS; direction++) {
        const LinkCounters *counters = link_counters(flow->link, direction);
        LinkCounters *total = &totals->counters[direction];
        add(&total->offered, counters->offered);
        add(&total->delivered, counters->delivered);
        add(&total->dropped, counters->dropped);
        add(&total->overflowed, counters->overflowed);
        add(&total->retransmitted, counters->retransmitted);
    }
}
