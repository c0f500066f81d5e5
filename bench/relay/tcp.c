/* A client is a connection. A full link stops the reading, and the kernel tells the sender. The
 * end of a stream crosses the link as an empty write, so it arrives after the data and as late. */
#include "bench/relay/flow.h"
#include "bench/relay/socket.h"
#include "support/log.h"

#include <errno.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

static void accept_clients(Relay *relay, Micros now) {
    for (int accepts = 0; accepts < READS_PER_TURN_MAX; accepts++) {
        Address client;
        int fd = socket_accept(relay->listener, &client);
        if (fd < 0) {
            /* Out of descriptors, the listener stays readable, and poll() would spin. */
            if (!socket_would_block()) relay->listener_rests_until = now + MILLIS(100);
            return;
        }
        if (!flow_open(relay, client, fd, now)) close(fd);
    }
}

/* What came from the failed socket is still delivered. What was going to it never can be. */
static void on_failure(Flow *flow, LinkDirection from_it) {
    LogLevel level = errno == ECONNREFUSED ? LOG_LEVEL_WARN : LOG_LEVEL_DEBUG;
    log_line(level, "the %s's side of %s failed: %s", from_it == LINK_UP ? "client" : "server",
             address_text(flow->client).text, strerror(errno));
    flow->broken = true;
    flow->pipes[opposite(from_it)] = (Pipe){.state = PIPE_DONE};
}

static bool can_read(Flow *flow, LinkDirection direction, Micros now) {
    const Pipe *pipe = &flow->pipes[direction];
    return pipe->state == PIPE_OPEN && !pipe->unwritten.size &&
           !link_is_full(flow->link, direction, now);
}

static void read_source(Flow *flow, LinkDirection direction, Micros now) {
    for (int reads = 0; reads < READS_PER_TURN_MAX && can_read(flow, direction, now); reads++) {
        uint8_t segment[LINK_SEGMENT_BYTES];
        ssize_t size = recv(flow->sources[direction], segment, sizeof segment, 0);
        if (size < 0 && socket_would_block()) return;
        if (size < 0) on_failure(flow, direction);
        if (size <= 0) flow->pipes[direction].state = PIPE_DRAINING;
        link_send(flow->link, direction, (Bytes){segment, MAX(size, 0)}, now);
        flow->active_at = now;
    }
}

static void write_arrivals(const Relay *relay, Flow *flow, LinkDirection direction, Micros now) {
    (void)relay;
    Pipe *pipe = &flow->pipes[direction];
    int destination = flow->sources[opposite(direction)];
    while (pipe->state < PIPE_FLUSHING) {
        Bytes *rest = &pipe->unwritten;
        if (!rest->size && !link_receive(flow->link, direction, now, rest)) return;
        if (!rest->size) {
            pipe->state = PIPE_FLUSHING;
            break;
        }
        ssize_t size = send(destination, rest->data, rest->size, MSG_NOSIGNAL);
        if (size < 0) {
            if (!socket_would_block()) on_failure(flow, opposite(direction));
            return;
        }
        *rest = (Bytes){rest->data + size, rest->size - size};
        flow->active_at = now;
    }
    /* A reset throws away what the kernel has not sent. */
    if (pipe->state != PIPE_FLUSHING || !socket_is_flushed(destination)) return;
    if (!flow->broken) shutdown(destination, SHUT_WR);
    pipe->state = PIPE_DONE;
}

static Wish wish(Flow *flow, LinkDirection direction, Micros now) {
    const Pipe *pipe = &flow->pipes[direction];
    if (pipe->state == PIPE_DONE) return (Wish){.wake_at = NEVER};
    if (pipe->state == PIPE_FLUSHING || pipe->unwritten.size)
        return (Wish){.write = true, .wake_at = NEVER};
    bool read = can_read(flow, direction, now);
    return (Wish){.read = read, .wake_at = link_next_arrival_in(flow->link, direction)};
}

const Carrier TCP_CARRIER = {accept_clients, read_source, write_arrivals, wish};
