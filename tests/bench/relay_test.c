/* The relay between real sockets on loopback. The test plays both ends, and turns the relay. */
#include "bench/relay/relay.h"
#include "bench/relay/socket.h"

#include <criterion/criterion.h>
#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#define PATIENCE SECONDS(20)

typedef struct Rig {
    int server, client;
    Relay *relay;
    Micros deadline;
} Rig;

static Rig rig_start(LinkOptions link) {
    Address any_port = {.ip = IP_LOOPBACK};
    Rig rig = {.server = socket_listen(any_port, link.stream), .deadline = clock_now() + PATIENCE};
    Failure failure;
    rig.relay = relay_open(
        &(RelayOptions){.listen = any_port, .to = socket_address(rig.server), .link = link},
        &failure);
    cr_assert(rig.relay, "%s", failure.text);
    rig.client = socket_connect(relay_address(rig.relay), link.stream);
    return rig;
}

static void rig_stop(Rig *rig) {
    relay_close(rig->relay);
    close(rig->client);
    close(rig->server);
}

static void turn(Rig *rig) {
    cr_assert_lt(clock_now(), rig->deadline, "it never came");
    relay_service(rig->relay, clock_now() + MILLIS(1));
}

/* Returns who sent it. */
static Address expect_datagram(Rig *rig, int fd, const char *expected) {
    char text[64] = {0};
    Address from;
    while (socket_receive_from(fd, text, sizeof text - 1, &from) < 0) turn(rig);
    cr_expect_str_eq(text, expected);
    return from;
}

Test(udp_relay, delays_and_counts_both_directions) {
    Rig rig = rig_start((LinkOptions){.rtt_ms = 40});
    Micros start = clock_now();
    send(rig.client, "ping", 4, 0);
    socket_send_to(rig.server, text_bytes("a pong"), expect_datagram(&rig, rig.server, "ping"));
    expect_datagram(&rig, rig.client, "a pong");
    cr_expect_geq(clock_now() - start, MILLIS(40));

    RelayTotals totals = relay_totals(rig.relay);
    cr_expect_eq(totals.counters[LINK_UP].delivered.wire_bytes, 4 + LINK_DATAGRAM_HEADER_BYTES);
    cr_expect_eq(totals.counters[LINK_DOWN].delivered.wire_bytes, 6 + LINK_DATAGRAM_HEADER_BYTES);
    rig_stop(&rig);
}

Test(udp_relay, keeps_its_clients_apart) {
    Rig rig = rig_start((LinkOptions){0});
    int other = socket_connect(relay_address(rig.relay), false);
    send(rig.client, "one", 3, 0);
    Address first = expect_datagram(&rig, rig.server, "one");
    send(other, "two", 3, 0);
    Address second = expect_datagram(&rig, rig.server, "two");
    socket_send_to(rig.server, text_bytes("for two"), second);
    socket_send_to(rig.server, text_bytes("for one"), first);
    expect_datagram(&rig, rig.client, "for one");
    expect_datagram(&rig, other, "for two");
    cr_expect_eq(relay_totals(rig.relay).clients, 2);
    close(other);
    rig_stop(&rig);
}

Test(udp_relay, a_lost_datagram_is_counted_and_never_arrives) {
    Rig rig = rig_start((LinkOptions){.loss_percent = 100});
    send(rig.client, "lost", 4, 0);
    while (!relay_totals(rig.relay).counters[LINK_UP].dropped.packets) turn(&rig);
    cr_expect_lt(recv(rig.server, (char[8]){0}, 8, 0), 0);
    rig_stop(&rig);
}

static int accept_one(Rig *rig) {
    int fd;
    while ((fd = socket_accept(rig->server, &(Address){0})) < 0) turn(rig);
    return fd;
}

/* Writes everything at one end and closes that direction; reads at the other until it ends. */
static Buffer pour(Rig *rig, int from, int to, Bytes rest) {
    Buffer received = {0};
    for (;; turn(rig)) {
        ssize_t size = rest.size ? send(from, rest.data, rest.size, MSG_NOSIGNAL) : 0;
        if (size > 0) rest = (Bytes){rest.data + size, rest.size - size};
        if (size > 0 && !rest.size) shutdown(from, SHUT_WR);
        uint8_t piece[4096];
        size = recv(to, piece, sizeof piece, 0);
        if (!size) return received;
        if (size > 0) buffer_append(&received, piece, size);
    }
}

Test(tcp_relay, loss_stalls_a_stream_and_takes_nothing_from_it) {
    Rig rig = rig_start((LinkOptions){.stream = true, .rtt_ms = 4, .loss_percent = 15, .seed = 1});
    int accepted = accept_one(&rig);
    Buffer sent = {0};
    for (int i = 0; i < 20000; i++) buffer_printf(&sent, "%d ", i);

    Buffer down = pour(&rig, accepted, rig.client, buffer_bytes(&sent));
    cr_expect(!strcmp(buffer_text(&down), buffer_text(&sent)));
    cr_expect_gt(relay_totals(rig.relay).counters[LINK_DOWN].retransmitted.packets, 0);
    Buffer up = pour(&rig, rig.client, accepted, text_bytes("the other way is still open"));
    cr_expect_str_eq(buffer_text(&up), "the other way is still open");

    buffer_free(&sent);
    buffer_free(&down);
    buffer_free(&up);
    close(accepted);
    rig_stop(&rig);
}

Test(relay, names_a_port_that_is_taken) {
    Rig rig = rig_start((LinkOptions){0});
    Failure failure;
    RelayOptions options = {.listen = relay_address(rig.relay), .to = socket_address(rig.server)};
    cr_expect_null(relay_open(&options, &failure));
    cr_expect(strstr(failure.text, address_text(options.listen).text), "%s", failure.text);
    rig_stop(&rig);
}
