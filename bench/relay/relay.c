#include "bench/relay/relay.h"

#include "bench/relay/flow.h"
#include "bench/relay/socket.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    DEFAULT_MAX_CLIENTS = 500, /* At two sockets each, within the usual limit of 1,024. */
    DEFAULT_IDLE_SECONDS = 120
};

struct Relay {
    Flows flows;
    const Carrier *carrier;
    size_t first_watched; /* In the set: the sources of each flow, then the listener. */
    PollSet own_set;
};

static bool leads_to_itself(Address listen, Address to) {
    return listen.port == to.port && (ip_equal(listen.ip, to.ip) || !ip_to_v4(to.ip));
}

Relay *relay_open(const RelayOptions *options, Failure *failure) {
    AddressText address = address_text(options->listen);
    if (leads_to_itself(options->listen, options->to)) {
        failure_set(failure, "cannot relay %s to itself", address.text);
        return NULL;
    }
    bool tcp = options->link.stream;
    int listener = socket_listen(options->listen, tcp);
    if (listener < 0) {
        failure_set(failure, "cannot listen on %s: %s", address.text, strerror(errno));
        return NULL;
    }
    Relay *relay = NEW(Relay);
    relay->carrier = tcp ? &TCP_CARRIER : &UDP_CARRIER;
    relay->flows = (Flows){.options = *options, .listener = listener};
    if (!options->max_clients) relay->flows.options.max_clients = DEFAULT_MAX_CLIENTS;
    if (!options->idle_timeout) relay->flows.options.idle_timeout = SECONDS(DEFAULT_IDLE_SECONDS);
    return relay;
}

void relay_close(Relay *relay) {
    if (!relay) return;
    while (relay->flows.live.count) flow_close(&relay->flows, 0);
    close(relay->flows.listener);
    free(relay->flows.live.items);
    free(relay->own_set.sockets.items);
    free(relay);
}

Address relay_address(const Relay *relay) {
    return socket_address(relay->flows.listener);
}

static void watch_flow(const Relay *relay, Flow *flow, PollSet *set, Micros now) {
    Wish down = relay->carrier->wish(flow, LINK_DOWN, now);
    Wish up = relay->carrier->wish(flow, LINK_UP, now);
    poll_set_add(set, flow->sources[LINK_DOWN], down.read, up.write);
    poll_set_add(set, flow->sources[LINK_UP], up.read, down.write);
    poll_set_wake_by(set, MIN(down.wake_at, up.wake_at));
    poll_set_wake_by(set, flow->active_at + relay->flows.options.idle_timeout);
}

void relay_watch(Relay *relay, PollSet *set) {
    Flows *flows = &relay->flows;
    Micros now = clock_now();
    relay->first_watched = set->sockets.count;
    for (size_t i = 0; i < flows->live.count; i++)
        watch_flow(relay, &flows->live.items[i], set, now);
    bool resting = now < flows->listener_rests_until;
    if (resting) poll_set_wake_by(set, flows->listener_rests_until);
    poll_set_add(set, flows->listener, !resting, false);
}

static void read_sockets(Relay *relay, const PollSet *set, Micros now) {
    const struct pollfd *polled = &set->sockets.items[relay->first_watched];
    for (size_t i = 0; i < relay->flows.live.count; i++)
        for (LinkDirection direction = 0; direction < LINK_DIRECTIONS; direction++, polled++)
            if (polled->revents) relay->carrier->read(&relay->flows.live.items[i], direction, now);
    if (polled->revents) relay->carrier->on_listener(&relay->flows, now);
}

static void write_sockets(Relay *relay, Micros now) {
    for (size_t i = 0; i < relay->flows.live.count; i++)
        for (LinkDirection direction = 0; direction < LINK_DIRECTIONS; direction++)
            relay->carrier->write(&relay->flows, &relay->flows.live.items[i], direction, now);
}

static void close_finished(Flows *flows, Micros now) {
    for (size_t i = flows->live.count; i-- > 0;) {
        const Pipe *pipes = flows->live.items[i].pipes;
        bool done = pipes[LINK_DOWN].state == PIPE_DONE && pipes[LINK_UP].state == PIPE_DONE;
        bool idle = now - flows->live.items[i].active_at >= flows->options.idle_timeout;
        if (done || idle) flow_close(flows, i);
    }
}

void relay_serve(Relay *relay, const PollSet *set) {
    Micros now = clock_now();
    read_sockets(relay, set, now);
    write_sockets(relay, now);
    close_finished(&relay->flows, now);
}

void relay_service(Relay *relay, Micros deadline) {
    poll_set_restart(&relay->own_set, deadline);
    relay_watch(relay, &relay->own_set);
    if (poll_set_wait(&relay->own_set)) relay_serve(relay, &relay->own_set);
}

RelayTotals relay_totals(const Relay *relay) {
    RelayTotals totals = relay->flows.past;
    for (size_t i = 0; i < relay->flows.live.count; i++)
        flow_add_counters(&relay->flows.live.items[i], &totals);
    return totals;
}
