/* Each tick's sending. Commands always go. State goes to those whose turn it is, for as long as the
 * tick has time, so the simulation keeps its speed.
 *
 * When time is short it is shared equally, by fair queueing. Clients with like views slow down
 * alike, and a crowd on one spot does not take the turns of those who are elsewhere.
 */
#include "server/sessions/serving.h"

#include "server/app/host.h"

#define SENDING_TIME MILLIS(14) /* From when the tick is due. The rest is for what comes in. */
#define SENDING_TIME_MIN MILLIS(5)

enum {
    WOKEN = 0,
    EMPTY_TURN_COST = 32, /* Each entity in view adds one... */
    ADMISSION_COST = 8    /* ...and this when it comes into view. */
};

void serving_add(Connection *connection) {
    Host *host = connection->host;
    connection->index = host->connections.count;
    ARRAY_PUSH(host->connections, connection);
    ARRAY_PUSH(host->serving.bookings, (Booking){WOKEN, host->serving.virtual_time, connection});
}

void serving_wake(const Connection *connection) {
    connection->host->serving.bookings.items[connection->index].tick = WOKEN;
}

/* Or a crowd that joins on one spot would be served its costliest turns ahead of everybody. */
void serving_expect_new_view(const Connection *connection) {
    Serving *serving = &connection->host->serving;
    serving->bookings.items[connection->index].place =
        serving->virtual_time + serving->new_view_cost;
    serving_wake(connection);
}

static void drop(Host *host, Connection *connection) {
    host->connections.items[host->connections.count - 1]->index = connection->index;
    ARRAY_SWAP_REMOVE(host->connections, connection->index);
    ARRAY_SWAP_REMOVE(host->serving.bookings, connection->index);
    connection_destroy(connection);
}

static int compare_places(const void *left, const void *right) {
    const Booking *a = left, *b = right;
    return (a->place > b->place) - (a->place < b->place);
}

static void add_to_agenda(Serving *serving, Stamp first, Stamp last) {
    for (size_t i = 0; i < serving->bookings.count; i++) {
        const Booking *booking = &serving->bookings.items[i];
        if (booking->tick >= first && booking->tick <= last) ARRAY_PUSH(serving->agenda, *booking);
    }
}

/* For a few that are late, it is enough to go first. Sorting would only add to the load. */
static void draw_up_agenda(Serving *serving, Stamp tick) {
    serving->agenda.count = 0;
    add_to_agenda(serving, WOKEN, tick - 1);
    add_to_agenda(serving, tick, tick);
    if (serving->far_behind && serving->agenda.count)
        qsort(serving->agenda.items, serving->agenda.count, sizeof(Booking), compare_places);
}

static void prefetch_followed(const Host *host, const Player *player) {
    prefetch(handles_find(&host->universe.entities, player->view.followed),
             offsetof(Entity, holders));
}

/* Since its last turn, all of a connection has left the cache. Each step here follows pointers that
 * the one before has fetched. */
static void prefetch_ahead(const Host *host, const Booking *next, size_t left) {
    if (left > 3) prefetch(next[3].connection, sizeof(Connection));
    if (left > 2) {
        peer_prefetch(next[2].connection->peer);
        prefetch(next[2].connection->player, sizeof(Player));
        replicator_prefetch(&next[2].connection->replicator);
    }
    if (left > 1 && next[1].connection->peer) peer_prefetch_parts(next[1].connection->peer);
    if (left > 1 && next[1].connection->player) prefetch_followed(host, next[1].connection->player);
}

static void give_turn(Serving *serving, Connection *connection, Micros now) {
    const Slots *slots = &connection->replicator.slots;
    bool view_is_new = connection->world_is_new;
    size_t held_before = slots->in_view_count;
    connection_take_turn(connection, now);
    size_t admitted = slots->in_view_count - MIN(held_before, slots->in_view_count);
    double cost = (double)(EMPTY_TURN_COST + slots->in_view_count + ADMISSION_COST * admitted);
    if (view_is_new) serving->new_view_cost = cost;
    serving->virtual_time += cost / (double)serving->agenda.count;
    serving->bookings.items[connection->index].place = serving->virtual_time + cost;
}

static void serve(Host *host, Connection *connection, bool has_time, Micros now) {
    Booking *booking = &host->serving.bookings.items[connection->index];
    address_limits_check(connection);
    connection_send_commands(connection);
    if (has_time && connection_has_turn(connection)) give_turn(&host->serving, connection, now);
    if (!connection->peer) return; /* It stays woken. */
    booking->tick = connection_has_turn(connection) || connection_has_unsent(connection)
                        ? host->universe.tick
                        : connection->next_send;
}

/* Returns how many of the agenda it had no time for. */
static size_t serve_agenda(Host *host) {
    Micros now = host_read_clock(host);
    Micros deadline = MAX(host_next_tick_at(host) + SENDING_TIME, now + SENDING_TIME_MIN);
    size_t left = host->serving.agenda.count;
    for (const Booking *next = host->serving.agenda.items; left && now < deadline; next++, left--) {
        prefetch_ahead(host, next, left);
        serve(host, next->connection, true, now);
        now = host_read_clock(host);
    }
    return left;
}

/* Those that have commands or are closed. The others are not even read. */
static void serve_woken(Host *host) {
    for (size_t i = host->serving.bookings.count; i--;) {
        Booking booking = host->serving.bookings.items[i];
        if (booking.tick != WOKEN) continue;
        if (booking.connection->peer)
            serve(host, booking.connection, false, host->now);
        else
            drop(host, booking.connection);
    }
}

void serving_run_tick(Host *host) {
    draw_up_agenda(&host->serving, host->universe.tick);
    size_t put_off = serve_agenda(host);
    host->serving.far_behind = 3 * put_off > host->serving.agenda.count;
    host->tally.overloaded_ticks += put_off > 0;
    host->tally.turns_put_off += put_off;
    serve_woken(host);
}

void serving_free(Serving *serving) {
    free(serving->bookings.items);
    free(serving->agenda.items);
}
