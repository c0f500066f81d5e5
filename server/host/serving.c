/* Each tick's sending. Commands always go. State goes to those whose turn it is, for as long as the
 * tick has time; the rest are first in the next one. So under overload every client's send rate
 * falls alike, and the simulation keeps its speed.
 */
#include "server/host/host.h"

#define SENDING_TIME MILLIS(12) /* From when the tick is due. The rest is for what comes in. */
#define SENDING_TIME_MIN MILLIS(2)

static void drop_closed(Host *host) {
    for (size_t i = host->connections.count; i--;) {
        Connection *connection = host->connections.items[i];
        if (connection->peer) continue;
        ARRAY_SWAP_REMOVE(host->connections, i);
        connection_destroy(connection);
    }
}

static Micros read_clock(const Host *host) {
    return host->options.clock ? host->options.clock() : host->now;
}

void serve_connections(Host *host) {
    Micros now = read_clock(host);
    Micros deadline = MAX(host_next_tick_at(host) + SENDING_TIME, now + SENDING_TIME_MIN);
    size_t count = host->connections.count, first = host->first_to_serve, put_off = 0;
    bool any_closed = false;
    for (size_t i = 0; i < count; i++) {
        size_t index = (first + i) % count;
        Connection *connection = host->connections.items[index];
        address_limits_check(connection);
        connection_send_commands(connection);
        any_closed |= !connection->peer;
        if (!connection_has_turn(connection)) continue;
        if (now < deadline) {
            connection_take_turn(connection, now);
            now = read_clock(host);
        } else if (!put_off++) {
            host->first_to_serve = index;
        }
    }
    host->tally.overloaded_ticks += put_off > 0;
    host->tally.turns_put_off += put_off;
    if (any_closed) drop_closed(host);
}
