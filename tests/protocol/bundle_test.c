/* On real sockets, since only those are sent bundles. */
#include "protocol/transport/enet/bundle.h"

#include "protocol/bounds.h"
#include "protocol/transport/transport.h"
#include "support/random.h"
#include "tests/helpers/check.h"

#include <netinet/in.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    PEERS = 12
};

typedef struct Side {
    Transport *transport;
    Peer *peers[PEERS];
    size_t peer_count, packet_count;
    uint8_t next_numbers[PEERS];
} Side;

static Side server, gateway;
static Micros now = SECONDS(1000);

static void serve(Side *side) {
    for (TransportEvent event; transport_poll(side->transport, now, &event);) {
        if (event.type == TRANSPORT_CONNECTED) {
            peer_set_data(event.peer, &side->next_numbers[side->peer_count]);
            side->peers[side->peer_count++] = event.peer;
        }
        if (event.type != TRANSPORT_PACKET) continue;
        assert_int(event.bytes.data[0], (*(uint8_t *)peer_data(event.peer))++);
        side->packet_count++;
    }
    transport_flush(side->transport, now);
}

static void connect_all(bool for_browsers) {
    TransportOptions listening = {.listen = &(Address){.ip = IP_LOOPBACK}, .peers_max = PEERS};
    TransportOptions dialling = {.peers_max = PEERS, .for_browsers = for_browsers};
    server.transport = transport_open(&listening, now, &(Failure){0});
    gateway.transport = transport_open(&dialling, now, &(Failure){0});
    cr_assert(server.transport && gateway.transport);
    for (int i = 0; i < PEERS; i++)
        transport_connect(gateway.transport, transport_address(server.transport), now);
    for (int calm = 0; calm < 3; calm += MIN(server.peer_count, gateway.peer_count) == PEERS) {
        now += MILLIS(1);
        serve(&gateway);
        serve(&server);
    }
}

static void close_both(void) {
    transport_close(gateway.transport);
    transport_close(server.transport);
}

TestSuite(bundle, .fini = close_both, .timeout = 30);

/* Sends each peer packets of these sizes, and returns how many datagrams they took. */
static uint64_t cross(Side *from, Side *to, const size_t *sizes, size_t count) {
    TransportTotals sent = transport_totals(from->transport), got = transport_totals(to->transport);
    for (size_t round = 0; round < count; round++)
        for (size_t i = 0; i < PEERS; i++) {
            uint8_t packet[PACKET_BYTES_MAX] = {(uint8_t)round};
            peer_send_packet(from->peers[i], (Bytes){packet, sizes[round]});
            peer_flush(from->peers[i]);
        }
    transport_flush(from->transport, now);
    while (to->packet_count < count * PEERS) serve(to);
    TransportTotals sender = transport_totals(from->transport);
    TransportTotals receiver = transport_totals(to->transport);
    assert_int(receiver.received_bytes - got.received_bytes, sender.sent_bytes - sent.sent_bytes);
    assert_int(receiver.received_datagrams - got.received_datagrams,
               sender.sent_datagrams - sent.sent_datagrams);
    return sender.sent_datagrams - sent.sent_datagrams;
}

Test(bundle, a_gateways_small_packets_share_datagrams_both_ways_and_keep_their_order) {
    connect_all(true);
    const size_t sizes[] = {40, PACKET_BYTES_MAX, 40};
    assert_int(cross(&server, &gateway, sizes, COUNT_OF(sizes)), 1 + PEERS + 1);
    assert_int(cross(&gateway, &server, sizes, 1), 1);
}

Test(bundle, other_clients_are_sent_none) {
    connect_all(false);
    assert_int(cross(&server, &gateway, (size_t[]){40}, 1), PEERS);
    assert_int(cross(&gateway, &server, (size_t[]){40}, 1), PEERS);
}

static void send_to(const Side *side, int fd, Bytes datagram) {
    struct sockaddr_in to = {.sin_family = AF_INET,
                             .sin_port = htons(transport_address(side->transport).port),
                             .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    sendto(fd, datagram.data, datagram.size, 0, (const struct sockaddr *)&to, sizeof to);
}

Test(bundle, a_restarted_server_answers_one_with_one_that_is_no_larger) {
    server.transport = transport_open(&(TransportOptions){.listen = &(Address){.ip = IP_LOOPBACK}},
                                      now, &(Failure){0});
    const uint8_t ping[] = {0x00, 0x05, 0x85, 0xFF, 0x00, 0x01};
    uint8_t bundle[DATAGRAM_BYTES_MAX], answer[DATAGRAM_BYTES_MAX];
    size_t size_bytes = 0, pings = 0;
    for (uint8_t *room; (room = bundle_extend(bundle, &size_bytes, sizeof ping)); pings++)
        memcpy(room, ping, sizeof ping);
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    send_to(&server, fd, (Bytes){bundle, size_bytes});
    ssize_t got;
    do serve(&server);
    while ((got = recv(fd, answer, sizeof answer, MSG_DONTWAIT)) < 0);
    assert_int(got, BUNDLE_MARK_BYTES + pings * (BUNDLE_LENGTH_BYTES + 4));
    assert_int(transport_totals(server.transport).sent_datagrams, 1);
    close(fd);
}

/* A stranger sends a bundle of one datagram again and again. Returns how much of it was read. */
static uint64_t bytes_read_of(Side *side, Bytes datagram, size_t bundle_bytes_min) {
    Buffer bundle = {0};
    buffer_append(&bundle, "\x4F\xFE", BUNDLE_MARK_BYTES);
    while (bundle.size < bundle_bytes_min) {
        buffer_append(&bundle, (uint8_t[]){0, (uint8_t)datagram.size}, BUNDLE_LENGTH_BYTES);
        buffer_append(&bundle, datagram.data, datagram.size);
    }
    TransportTotals before = transport_totals(side->transport);
    int fd = socket(AF_INET, SOCK_DGRAM, 0);
    send_to(side, fd, buffer_bytes(&bundle));
    do serve(side);
    while (transport_totals(side->transport).received_datagrams == before.received_datagrams);
    close(fd);
    buffer_free(&bundle);
    return transport_totals(side->transport).received_bytes - before.received_bytes;
}

Test(bundle, a_strangers_ends_at_the_first_datagram_that_enet_could_not_have_sent) {
    connect_all(true);
    const Bytes disowning = BYTES("\x4F\xFF\x00\x05"), ping = BYTES("\x00\x05\x85\xFF\x00\x01");
    cr_expect_lt(bytes_read_of(&server, BYTES("x"), 1000), 50);
    cr_expect_lt(bytes_read_of(&gateway, disowning, 1000), 50);
    cr_expect_gt(bytes_read_of(&server, ping, 1000), 1000);
}

Test(bundle, one_that_is_too_long_is_dropped) {
    connect_all(true);
    uint64_t sent_before = transport_totals(server.transport).sent_datagrams;
    bytes_read_of(&server, BYTES("\x00\x05\x85\xFF\x00\x01"), DATAGRAM_BYTES_MAX + 1);
    assert_int(transport_totals(server.transport).sent_datagrams, sent_before);
}

Test(bundle, a_client_that_sends_one_has_not_asked_for_any) {
    connect_all(false);
    uint8_t bundle[DATAGRAM_BYTES_MAX];
    size_t size_bytes = 0;
    for (int id = 0; id < PEERS; id++)
        memcpy(bundle_extend(bundle, &size_bytes, 2), (uint8_t[]){0, (uint8_t)id}, 2);
    send_to(&server, transport_socket(gateway.transport), (Bytes){bundle, size_bytes});
    serve(&server);
    assert_int(cross(&server, &gateway, (size_t[]){40}, 1), PEERS);
}

Test(bundle, a_restarted_servers_word_reaches_all_of_a_gateways_peers_at_once) {
    connect_all(true);
    cross(&server, &gateway, (size_t[]){40}, 1);
    now += SECONDS(1);
    serve(&gateway); /* Its sweep takes note of the last acks. */
    Address address = transport_address(server.transport);
    transport_close(server.transport);
    /* Its goodbyes are lost. */
    while (recv(transport_socket(gateway.transport), &(char){0}, 1, MSG_DONTWAIT) > 0) continue;
    TransportOptions listening = {.listen = &address};
    server.transport = transport_open(&listening, now, &(Failure){0});
    for (size_t i = 0; i < PEERS; i++) peer_send_packet(gateway.peers[i], BYTES("x"));
    transport_flush(gateway.transport, now);
    do serve(&server);
    while (!transport_totals(server.transport).sent_datagrams);
    serve(&gateway);
    now += SECONDS(2);
    serve(&gateway);
    assert_int(transport_peer_count(gateway.transport), 0);
}

Test(bundle, any_bytes_give_datagrams_that_lie_within_them) {
    Random random = {1};
    for (int round = 0; round < 20000; round++) {
        uint8_t bytes[24];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = random_below(&random, 2) ? 0 : (uint8_t)random_below(&random, 9);
        size_t size_bytes = random_below(&random, sizeof bytes + 1);
        for (Bytes rest = {bytes, size_bytes}; rest.size;) {
            Bytes datagram = bundle_take(&rest);
            if (datagram.size ? datagram.data + datagram.size > bytes + size_bytes : rest.size)
                cr_assert_fail("round %d", round);
        }
    }
}
