#include "bench/relay/relay.h"

#include "bench/relay/flow.h"
#include "bench/relay/socket.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define IDLE_TIMEOUT SECONDS(120) /* A client is forgotten after this long without traffic. */

enum {
    DEFAULT_MAX_CLIENTS = 500 /* At two sockets each, within the usual limit of 1,024. */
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
    *relay = (Relay){*options, tcp ? &TCP_CARRIER : &UDP_CARRIER, .listener = listener};
    if (!options->max_clients) relay->options.max_clients = DEFAULT_MAX_CLIENTS;
    return relay;
}

void relay_close(Relay *relay) {
    if (!relay) return;
    while (relay->flows.count) flow_close(relay, 0);
    close(relay->listener);
    free(relay->flows.items);
    free(relay);
}

Address relay_address(const Relay *relay) {
    return socket_address(relay->listener);
}

static void watch_flow(const Relay *relay, Flow *flow, PollSet *set, Micros now) {
    Wish down = relay->carrier->wish(flow, LINK_DOWN, now);
    Wish up = relay->carrier->wish(flow, LINK_UP, now);
    poll_set_add(set, flow->sources[LINK_DOWN], down.read, up.write);
    poll_set_add(set, flow->sources[LINK_UP], up.read, down.write);
    poll_set_wake_by(set, MIN(down.wake_at, up.wake_at));
    poll_set_wake_by(set, flow->active_at + IDLE_TIMEOUT);
}

void relay_watch(Relay *relay, PollSet *set) {
    Micros now = clock_now();
    relay->first_watched = set->sockets.count;
    for (size_t i = 0; i < relay->flows.count; i++)
        watch_flow(relay, &relay->flows.items[i], set, now);
    bool resting = now < relay->listener_rests_until;
    if (resting) poll_set_wake_by(set, relay->listener_rests_until);
    poll_set_add(set, relay->listener, !resting, false);
}

static void read_sockets(Relay *relay, const PollSet *set, Micros now) {
    const struct pollfd *polled = &set->sockets.items[relay->first_watched];
    for (size_t i = 0; i < relay->flows.count; i++)
        for (LinkDirection direction = 0; direction < LINK_DIRECTIONS; direction++, polled++)
            if (polled->revents) relay->carrier->read(&relay->flows.items[i], direction, now);
    if (polled->revents) relay->carrier->on_listener(relay, now);
}

static void write_sockets(Relay *relay, Micros now) {
    for (size_t i = 0; i < relay->flows.count; i++)
        for (LinkDirection direction = 0; direction < LINK_DIRECTIONS; direction++)
            relay->carrier->write(relay, &relay->flows.items[i], direction, now);
}

static void close_finished(Relay *relay, Micros now) {
    for (size_t i = relay->flows.count; i-- > 0;) {
        const Pipe *pipes = relay->flows.items[i].pipes;
        bool done = pipes[LINK_DOWN].state == PIPE_DONE && pipes[LINK_UP].state == PIPE_DONE;
        bool idle = now - relay->flows.items[i].active_at >= IDLE_TIMEOUT;
        if (done || idle) flow_close(relay, i);
    }
}

void relay_serve(Relay *relay, const PollSet *set) {
    Micros now = clock_now();
    read_sockets(relay, set, now);
    write_sockets(relay, now);
    close_finished(relay, now);
}

void relay_service(Relay *relay, Micros deadline) {
    PollSet set = {.wake_at = deadline};
    relay_watch(relay, &set);
    if (poll_set_wait(&set)) relay_serve(relay, &set);
    free(set.sockets.items);
}

RelayTotals relay_totals(const Relay *relay) {
    RelayTotals totals = relay->past;
    for (size_t i = 0; i < relay->flows.count; i++)
        flow_add_counters(&relay->flows.items[i], &totals);
    return totals;
}
