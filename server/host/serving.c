/* Each tick's sending. Commands always go. State goes to those whose turn it is, for as long as the
 * tick has time; the rest are first in the next one. So under overload every client's send rate
 * falls alike, and the simulation keeps its speed.
 */
#include "server/host/host.h"

#define SENDING_TIME MILLIS(12) /* From when the tick is due. The rest is for what comes in. */
#define SENDING_TIME_MIN MILLIS(5)

enum {
    WOKEN = 0
};

void serving_add(Connection *connection) {
    Host *host = connection->host;
    connection->index = host->connections.count;
    ARRAY_PUSH(host->connections, connection);
    ARRAY_PUSH(host->serve_at, WOKEN);
}

void serving_wake(const Connection *connection) {
    connection->host->serve_at.items[connection->index] = WOKEN;
}

static void drop(Host *host, Connection *connection) {
    host->connections.items[host->connections.count - 1]->index = connection->index;
    ARRAY_SWAP_REMOVE(host->connections, connection->index);
    ARRAY_SWAP_REMOVE(host->serve_at, connection->index);
    connection_destroy(connection);
}

static void add_to_agenda(Host *host, size_t first, size_t end) {
    for (size_t i = first; i < end; i++)
        if (host->serve_at.items[i] <= host->universe.tick)
            ARRAY_PUSH(host->agenda, host->connections.items[i]);
}

static void prefetch_followed(const Host *host, const Player *player) {
    prefetch(handles_find(&host->universe.entities, player->view.followed), sizeof(Motion));
}

/* Since its last turn, all of a connection has left the cache. Each step here follows pointers that
 * the one before has fetched. */
static void prefetch_ahead(const Host *host, size_t at) {
    Connection *const *next = host->agenda.items + at;
    size_t left = host->agenda.count - at;
    if (left > 3) prefetch(next[3], sizeof(Connection));
    if (left > 2) {
        peer_prefetch(next[2]->peer);
        prefetch(next[2]->player, sizeof(Player));
        replicator_prefetch(&next[2]->replicator);
    }
    if (left > 1 && next[1]->peer) peer_prefetch_parts(next[1]->peer);
    if (left > 1 && next[1]->player) prefetch_followed(host, next[1]->player);
}

static Micros read_clock(const Host *host) {
    return host->options.clock ? host->options.clock() : host->now;
}

/* The closed stay woken. */
static void serve(Host *host, Connection *connection, bool has_time, Micros now) {
    address_limits_check(connection);
    connection_send_commands(connection);
    if (has_time && connection_has_turn(connection)) connection_take_turn(connection, now);
    if (connection->peer)
        host->serve_at.items[connection->index] =
            connection_has_turn(connection) ? host->universe.tick : connection->next_send;
}

/* Returns how many of the agenda it had time for. */
static size_t serve_agenda(Host *host) {
    Micros now = read_clock(host);
    Micros deadline = MAX(host_next_tick_at(host) + SENDING_TIME, now + SENDING_TIME_MIN);
    size_t served = 0;
    for (; served < host->agenda.count && now < deadline; now = read_clock(host)) {
        prefetch_ahead(host, served);
        serve(host, host->agenda.items[served++], true, now);
    }
    return served;
}

/* Those that have commands or are closed. The others are not even read. */
static void serve_woken(Host *host) {
    for (size_t i = host->connections.count; i--;) {
        if (host->serve_at.items[i] != WOKEN) continue;
        Connection *connection = host->connections.items[i];
        if (connection->peer)
            serve(host, connection, false, host->now);
        else
            drop(host, connection);
    }
}

void serving_run_tick(Host *host) {
    size_t first = MIN(host->first_to_serve, host->connections.count);
    host->agenda.count = 0;
    add_to_agenda(host, first, host->connections.count);
    add_to_agenda(host, 0, first);
    size_t served = serve_agenda(host);
    if (served < host->agenda.count) {
        host->first_to_serve = host->agenda.items[served]->index;
        host->tally.overloaded_ticks++;
        host->tally.turns_put_off += host->agenda.count - served;
    }
    serve_woken(host);
}
