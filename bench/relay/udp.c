/* A client is a source address. Errors are ignored, since to UDP they are only more loss. */
#include "bench/relay/flow.h"
#include "bench/relay/socket.h"

#include <sys/socket.h>

enum {
    DATAGRAM_BYTES_MAX = 65535
};

static Flow *find_or_open(Relay *relay, Address client, Micros now) {
    for (size_t i = 0; i < relay->flows.count; i++) {
        Flow *flow = &relay->flows.items[i];
        if (address_equal(flow->client, client)) return flow;
    }
    return flow_open(relay, client, -1, now);
}

static void read_clients(Relay *relay, Micros now) {
    uint8_t datagram[DATAGRAM_BYTES_MAX];
    for (size_t reads = 0; reads < READS_PER_TURN_MAX + relay->flows.count; reads++) {
        Address client;
        ssize_t size = socket_receive_from(relay->listener, datagram, sizeof datagram, &client);
        if (size < 0) return;
        Flow *flow = find_or_open(relay, client, now);
        if (!flow) continue;
        link_send(flow->link, LINK_UP, (Bytes){datagram, size}, now);
        flow->active_at = now;
    }
}

static void read_server(Flow *flow, LinkDirection direction, Micros now) {
    uint8_t datagram[DATAGRAM_BYTES_MAX];
    for (int reads = 0; reads < READS_PER_TURN_MAX; reads++) {
        ssize_t size = recv(flow->sources[direction], datagram, sizeof datagram, 0);
        if (size < 0) return;
        link_send(flow->link, direction, (Bytes){datagram, size}, now);
        flow->active_at = now;
    }
}

static void write_arrivals(const Relay *relay, Flow *flow, LinkDirection direction, Micros now) {
    for (Bytes datagram; link_receive(flow->link, direction, now, &datagram);) {
        if (direction == LINK_DOWN)
            socket_send_to(relay->listener, datagram, flow->client);
        else
            send(flow->sources[LINK_DOWN], datagram.data, datagram.size, 0);
        flow->active_at = now;
    }
}

static Wish wish(Flow *flow, LinkDirection direction, Micros now) {
    (void)now;
    return (Wish){.read = direction == LINK_DOWN,
                  .wake_at = link_next_arrival_in(flow->link, direction)};
}

const Carrier UDP_CARRIER = {read_clients, read_server, write_arrivals, wish};
