#include "testkit/network.h"

#include <arpa/inet.h>

#define STEP MILLIS(1)

enum {
    FIRST_IP = 10 << 24,
    FIRST_PORT = 1024
};

static void carry(Station *station, LinkDirection direction, Bytes datagram) {
    if (station->is_cut) return;
    if (station->tap) station->tap(station, direction, datagram);
    link_send(station->link, direction, datagram, station->network->now);
    station->arrival_at[direction] = link_next_arrival_in(station->link, direction);
}

static bool collect(Station *station, LinkDirection direction, Bytes *datagram) {
    Micros now = station->network->now;
    if (now < station->arrival_at[direction]) return false;
    bool arrived = link_receive(station->link, direction, now, datagram);
    station->arrival_at[direction] = link_next_arrival_in(station->link, direction);
    return arrived;
}

/* None of these addresses ever reaches a socket. */
static Address address_of(const Station *station) {
    return (Address){ip_from_v4(station->ip), station->port};
}

static bool is_at(const Station *station, Address address) {
    return station->ip == ip_to_v4(address.ip) && station->port == address.port;
}

static uint32_t own_ip(size_t index) {
    return htonl(FIRST_IP + (uint32_t)index);
}

static void server_send(void *context, Address to, Bytes datagram) {
    Network *network = context;
    /* Unless stations have moved, the search ends where it starts. */
    size_t count = network->stations.count, first = (ntohl(ip_to_v4(to.ip)) - FIRST_IP - 1) % count;
    for (size_t i = 0; i < count; i++) {
        Station *station = network->stations.items[(first + i) % count];
        if (!is_at(station, to)) continue;
        carry(station, LINK_DOWN, datagram);
        return;
    }
}

static bool find_mail_for_server(Network *network) {
    for (; network->next_to_read < network->stations.count; network->next_to_read++)
        if (network->now >= network->stations.items[network->next_to_read]->arrival_at[LINK_UP])
            return true;
    return false;
}

static bool server_receive(void *context, Address *from, Bytes *datagram) {
    Network *network = context;
    for (; find_mail_for_server(network); network->next_to_read++) {
        Station *station = network->stations.items[network->next_to_read];
        *from = address_of(station);
        if (collect(station, LINK_UP, datagram)) return true;
    }
    return false;
}

static void station_send(void *context, Address to, Bytes datagram) {
    ((Station *)context)->server = to;
    carry(context, LINK_UP, datagram);
}

static bool station_receive(void *context, Address *from, Bytes *datagram) {
    *from = ((Station *)context)->server;
    return collect(context, LINK_DOWN, datagram);
}

bool network_start_host(Network *network, const FreshetGame *game, const HostOptions *options,
                        Failure *failure) {
    HostOptions simulated = *options;
    simulated.sessions.io = &network->server_io;
    network->host = host_create(game, &simulated, network->now, failure);
    return network->host;
}

void network_end_host(Network *network) {
    for (size_t i = 0; i < network->stations.count; i++) network->stations.items[i]->is_cut = true;
    host_destroy(network->host);
    network->host = NULL;
    for (size_t i = 0; i < network->stations.count; i++) network->stations.items[i]->is_cut = false;
}

Network *network_create(const FreshetGame *game, const HostOptions *options, Micros start,
                        Failure *failure) {
    Network *network = NEW(Network);
    *network = (Network){.now = start, .server_io = {server_send, server_receive, network}};
    if (network_start_host(network, game, options, failure)) return network;
    free(network);
    return NULL;
}

void network_destroy(Network *network) {
    for (size_t i = 0; i < network->stations.count; i++) station_quit(network->stations.items[i]);
    host_destroy(network->host);
    for (size_t i = 0; i < network->stations.count; i++) {
        link_destroy(network->stations.items[i]->link);
        free(network->stations.items[i]);
    }
    free(network->stations.items);
    free(network);
}

static void poll_and_ignore(Station *station, Micros now) {
    (void)now;
    while (station->client && freshet_client_poll(station->client)) continue;
}

Station *network_add(Network *network, const LinkOptions *link,
                     const FreshetClientOptions *client) {
    Station *station = NEW(Station);
    *station = (Station){.network = network,
                         .index = network->stations.count + 1,
                         .ip = own_ip(network->stations.count + 1),
                         .port = FIRST_PORT,
                         .link = link_create(link),
                         .io = {station_send, station_receive, station},
                         .run = poll_and_ignore,
                         .wake_at = NEVER,
                         .asleep_until = LONG_AGO,
                         .ran_at = LONG_AGO,
                         .arrival_at = {NEVER, NEVER}};
    ARRAY_PUSH(network->stations, station);
    if (client) station->client = client_create_simulated(client, &station->io, &network->now);
    return station;
}

void station_quit(Station *station) {
    freshet_client_destroy(station->client);
    station->client = NULL;
    station->run = NULL;
}

Connection *station_connection(const Station *station) {
    const Host *host = station->network->host;
    for (size_t i = host->sessions.connections.count; i--;) {
        Connection *connection = host->sessions.connections.items[i];
        if (connection->peer && is_at(station, peer_address(connection->peer))) return connection;
    }
    return NULL;
}

void station_break(Station *station) {
    Connection *connection = station_connection(station);
    Session *session = station->client->session;
    station->is_cut = true;
    if (connection) {
        Sessions *sessions = connection->sessions;
        Peer *peer = connection->peer;
        receive_event(sessions,
                      &(TransportEvent){.type = TRANSPORT_CLOSED, .peer = peer, .code = CODE_LOST});
        peer_abandon(peer, false);
        simulation_apply_inbox(sessions->sim);
    }
    if (session->peer) {
        peer_abandon(session->peer, false);
        session_interrupt(session, CODE_LOST, "The connection was lost");
        station->client->dial_at = station->network->now;
    }
    station->is_cut = false;
}

static void run_station(Station *station, Micros now) {
    if (!station->run || now < station->asleep_until ||
        now < MIN(MIN(station->wake_at, station->arrival_at[LINK_DOWN]),
                  station->ran_at + TRANSPORT_POLL_INTERVAL))
        return;
    station->ran_at = now;
    station->run(station, now);
}

void network_step(Network *network) {
    Host *host = network->host;
    network->now += STEP;
    network->next_to_read = 0;
    if (!network->host_stalled &&
        (network->now >= host_next_tick_at(host) || find_mail_for_server(network))) {
        Stamp tick = host->sim.universe.tick;
        host_update(host, network->now);
        if (network->after_tick && host->sim.universe.tick != tick)
            network->after_tick(network, network->after_tick_data);
    }
    for (size_t i = 0; i < network->stations.count; i++)
        run_station(network->stations.items[i], network->now);
}

void network_run(Network *network, Micros duration) {
    for (Micros end = network->now + duration; network->now < end;) network_step(network);
}
