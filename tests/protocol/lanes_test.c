/* Many peers on one real socket, and threads that send to them. */
#include "protocol/transport/transport.h"
#include "tests/helpers/check.h"

#include <pthread.h>
#include <string.h>

enum {
    DIALLERS_MAX = 3,
    PEERS_MAX = 9000,
    LANES = 3,
    AT_ONCE = 100 /* So few fit any socket's buffer. */
};

/* Each connection's number is the first thing that its dialler says. */
typedef struct Link {
    Peer *dialled, *accepted;
    size_t packets, messages;
    bool closed;
} Link;

static Transport *server, *diallers[DIALLERS_MAX];
static Link links[PEERS_MAX];
static uint32_t link_count;
static size_t known_count, heard_count;
static Micros now = SECONDS(1000);

/* Its bytes must not read as one of the transport's own messages. */
static uint32_t number_of(const Link *link) {
    return (uint32_t)(link - links) << 8;
}

static Bytes number_bytes(const uint32_t *number) {
    return (Bytes){(const uint8_t *)number, sizeof *number};
}

static void on_server_event(const TransportEvent *event) {
    if (event->type != TRANSPORT_MESSAGE) return;
    uint32_t number;
    memcpy(&number, event->bytes.data, sizeof number);
    links[number >> 8].accepted = event->peer;
    known_count++;
}

static void on_dialler_event(const TransportEvent *event) {
    Link *link = peer_data(event->peer);
    uint32_t number = number_of(link);
    if (event->type == TRANSPORT_CONNECTED) {
        peer_send_message(event->peer, number_bytes(&number));
    } else if (event->type == TRANSPORT_CLOSED) {
        link->closed = true;
    } else {
        if (memcmp(event->bytes.data, &number, sizeof number) != 0) cr_assert_fail("misdelivered");
        ++*(event->type == TRANSPORT_PACKET ? &link->packets : &link->messages);
        heard_count++;
    }
}

static void serve(Transport *transport, void (*on_event)(const TransportEvent *)) {
    for (TransportEvent event; transport_poll(transport, now, &event);) on_event(&event);
    transport_flush(transport, now);
}

static void step(void) {
    now += MILLIS(1);
    serve(server, on_server_event);
    for (size_t i = 0; i < DIALLERS_MAX; i++) serve(diallers[i], on_dialler_event);
}

static void open_all(size_t peers_max) {
    TransportOptions listening = {
        .listen = &(Address){.ip = IP_LOOPBACK}, .peers_max = peers_max, .lanes = LANES};
    server = transport_open(&listening, now, &(Failure){0});
    for (size_t i = 0; i < DIALLERS_MAX; i++)
        diallers[i] = transport_open(
            &(TransportOptions){.peers_max = TRANSPORT_PEERS_MAX, .for_browsers = i == 0}, now,
            &(Failure){0});
}

static Link *dial(size_t dialler) {
    Link *link = &links[link_count++];
    link->dialled = transport_connect(diallers[dialler], transport_address(server), now);
    peer_set_data(link->dialled, link);
    return link;
}

static void connect_more(size_t dialler, size_t count) {
    for (size_t i = 1; i <= count; i++) {
        dial(dialler);
        while ((i % AT_ONCE == 0 || i == count) && known_count < link_count) step();
    }
}

static void close_all(void) {
    transport_close(server);
    for (size_t i = 0; i < DIALLERS_MAX; i++) transport_close(diallers[i]);
}

TestSuite(lanes, .fini = close_all, .timeout = 120);

/* When the first dialler comes back, the lowest free slots have ids that it has already. */
Test(lanes, one_port_serves_twice_enets_limit_and_no_more_than_it_was_told) {
    const size_t peers_max = (size_t)2 * TRANSPORT_PEERS_MAX;
    open_all(peers_max);
    connect_more(0, 2000);
    connect_more(1, TRANSPORT_PEERS_MAX - 2000);
    connect_more(0, TRANSPORT_PEERS_MAX - 2000);
    connect_more(2, 1000);
    connect_more(1, 1000);
    assert_int(transport_peer_count(server), peers_max);

    for (size_t i = 0; i < link_count; i++) {
        peer_send_packet(links[i].accepted, number_bytes(&(uint32_t){number_of(&links[i])}));
        while (i % AT_ONCE == 0 && heard_count <= i) step();
    }
    while (heard_count < link_count) step();

    Link *late = dial(2);
    for (int i = 0; i < 100; i++) step();
    cr_assert_null(late->accepted);
    peer_abandon(links[0].accepted, false);
    while (!late->accepted) step();
    cr_assert(links[0].closed);
}

static void *send_to_lane(void *data) {
    size_t lane = *(size_t *)data;
    for (size_t i = 0; i < link_count; i++) {
        Peer *peer = links[i].accepted;
        uint32_t number = number_of(&links[i]);
        if (peer_lane(peer) != lane) continue;
        peer_send_message(peer, number_bytes(&number));
        peer_pump(peer);
        peer_send_packet(peer, number_bytes(&number));
        peer_flush(peer);
    }
    transport_send_batch(server, lane);
    return NULL;
}

Test(lanes, each_has_an_even_share_and_may_have_a_thread) {
    open_all(AT_ONCE);
    connect_more(0, 45);
    connect_more(1, 45);
    size_t shares[LANES] = {0};
    for (size_t i = 0; i < link_count; i += LANES) shares[peer_lane(links[i].accepted)]++;
    for (size_t lane = 0; lane < LANES; lane++) assert_between(shares[lane], 8, 12);

    for (size_t round = 1; round <= 20; round++) {
        pthread_t threads[LANES];
        size_t lanes[LANES];
        for (size_t i = 0; i < LANES; i++) {
            lanes[i] = i;
            cr_assert_eq(pthread_create(&threads[i], NULL, send_to_lane, &lanes[i]), 0);
        }
        for (size_t i = 0; i < LANES; i++) pthread_join(threads[i], NULL);
        for (size_t i = 0; heard_count < 2 * round * link_count; i++)
            serve(diallers[i % 2], on_dialler_event);
        step();
    }
    for (size_t i = 0; i < link_count; i++) cr_assert(links[i].packets == links[i].messages);
}

/* ENet numbers packets in 16 bits, and drops one that is far ahead of the last that it saw. */
Test(lanes, lone_packets_and_those_with_company_all_arrive) {
    open_all(1);
    connect_more(1, 1);
    Bytes bytes = number_bytes(&(uint32_t){number_of(&links[0])});
    const size_t count = 70000;
    for (size_t sent = 1; sent <= count; sent++) {
        peer_send_packet(links[0].accepted, bytes);
        if (sent % 35000 == 0) peer_send_message(links[0].accepted, bytes);
        peer_flush(links[0].accepted);
        if (sent % AT_ONCE == 0) step();
    }
    while (links[0].messages < 2) step();
    assert_int(links[0].packets, count);
}
