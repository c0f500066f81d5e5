#include "bench/transfer/client_link.h"

#include "bench/relay/socket.h"
#include "protocol/bounds.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

/* The server's address travels in front, so the link carries 8 bytes more than a real one would. */
static void enter(ClientLink *link, LinkDirection direction, Address server, Bytes datagram) {
    link->parcel.size = 0;
    buffer_append(&link->parcel, &server, sizeof server);
    buffer_append(&link->parcel, datagram.data, datagram.size);
    link_send(link->simulated, direction, buffer_bytes(&link->parcel), clock_now());
}

static bool leave(ClientLink *link, LinkDirection direction, Micros now, Address *server,
                  Bytes *datagram) {
    Bytes parcel;
    if (!link_receive(link->simulated, direction, now, &parcel)) return false;
    memcpy(server, parcel.data, sizeof *server);
    *datagram = (Bytes){parcel.data + sizeof *server, parcel.size - sizeof *server};
    return true;
}

static void client_send(void *link, Address to, Bytes datagram) {
    enter(link, LINK_UP, to, datagram);
}

static bool client_receive(void *link, Address *from, Bytes *datagram) {
    return leave(link, LINK_DOWN, clock_now(), from, datagram);
}

ClientLink *client_link_open(const LinkOptions *options, Failure *failure) {
    int socket = socket_listen((Address){.ip = IP_LOOPBACK}, false);
    if (socket < 0) {
        failure_set(failure, "cannot open a UDP socket: %s", strerror(errno));
        return NULL;
    }
    ClientLink *link = NEW(ClientLink);
    *link = (ClientLink){.io = {client_send, client_receive, link},
                         .simulated = link_create(options),
                         .socket = socket};
    return link;
}

static void write_servers(ClientLink *link, Micros now) {
    Address server;
    for (Bytes datagram; leave(link, LINK_UP, now, &server, &datagram);)
        socket_send_to(link->socket, datagram, server);
}

void client_link_close(ClientLink *link) {
    if (!link) return;
    write_servers(link, clock_now() + SECONDS(10)); /* Or a zone would wait for the goodbye. */
    close(link->socket);
    link_destroy(link->simulated);
    buffer_free(&link->parcel);
    free(link);
}

void client_link_watch(const ClientLink *link, PollSet *set) {
    poll_set_add(set, link->socket, true, false);
    poll_set_wake_by(set, link_next_arrival(link->simulated));
}

static void read_servers(ClientLink *link) {
    uint8_t datagram[DATAGRAM_BYTES_MAX];
    Address server;
    for (ssize_t size;
         (size = socket_receive_from(link->socket, datagram, sizeof datagram, &server)) >= 0;)
        enter(link, LINK_DOWN, server, (Bytes){datagram, size});
}

bool client_link_serve(ClientLink *link, const PollSet *set) {
    if (poll_set_is_ready(set, link->socket)) read_servers(link);
    write_servers(link, clock_now());
    return clock_now() >= link_next_arrival_in(link->simulated, LINK_DOWN);
}
