#include "bench/transfer/tether.h"

#include "bench/relay/socket.h"
#include "protocol/bounds.h"

#include <errno.h>
#include <netinet/in.h>
#include <string.h>
#include <unistd.h>

/* The server's address travels in front, so the link carries 8 bytes more than a real one would. */
static void enter(Tether *tether, LinkDirection direction, Address server, Bytes datagram) {
    tether->parcel.size = 0;
    buffer_append(&tether->parcel, &server, sizeof server);
    buffer_append(&tether->parcel, datagram.data, datagram.size);
    link_send(tether->link, direction, buffer_bytes(&tether->parcel), clock_now());
}

static bool leave(Tether *tether, LinkDirection direction, Micros now, Address *server,
                  Bytes *datagram) {
    Bytes parcel;
    if (!link_receive(tether->link, direction, now, &parcel)) return false;
    memcpy(server, parcel.data, sizeof *server);
    *datagram = (Bytes){parcel.data + sizeof *server, parcel.size - sizeof *server};
    return true;
}

static void client_send(void *tether, Address to, Bytes datagram) {
    enter(tether, LINK_UP, to, datagram);
}

static bool client_receive(void *tether, Address *from, Bytes *datagram) {
    return leave(tether, LINK_DOWN, clock_now(), from, datagram);
}

Tether *tether_open(const LinkOptions *link, Failure *failure) {
    int socket = socket_listen((Address){.ip = IP_LOOPBACK}, false);
    if (socket < 0) {
        failure_set(failure, "cannot open a UDP socket: %s", strerror(errno));
        return NULL;
    }
    Tether *tether = NEW(Tether);
    *tether = (Tether){
        .io = {client_send, client_receive, tether}, .link = link_create(link), .socket = socket};
    return tether;
}

static void write_servers(Tether *tether, Micros now) {
    Address server;
    for (Bytes datagram; leave(tether, LINK_UP, now, &server, &datagram);)
        socket_send_to(tether->socket, datagram, server);
}

void tether_close(Tether *tether) {
    if (!tether) return;
    write_servers(tether, clock_now() + SECONDS(10)); /* Or a zone would wait for the goodbye. */
    close(tether->socket);
    link_destroy(tether->link);
    buffer_free(&tether->parcel);
    free(tether);
}

void tether_watch(const Tether *tether, PollSet *set) {
    poll_set_add(set, tether->socket, true, false);
    poll_set_wake_by(set, link_next_arrival(tether->link));
}

static void read_servers(Tether *tether) {
    uint8_t datagram[DATAGRAM_BYTES_MAX];
    Address server;
    for (ssize_t size;
         (size = socket_receive_from(tether->socket, datagram, sizeof datagram, &server)) >= 0;)
        enter(tether, LINK_DOWN, server, (Bytes){datagram, size});
}

bool tether_serve(Tether *tether, const PollSet *set) {
    if (poll_set_is_ready(set, tether->socket)) read_servers(tether);
    write_servers(tether, clock_now());
    return clock_now() >= link_next_arrival_in(tether->link, LINK_DOWN);
}
