/* On real sockets, so that e2e/symbolic-enet.test.js can run it where the hooks do not take. */
#include "protocol/transport/transport.h"
#include "tests/helpers/check.h"

enum {
    MESSAGE_BYTES = 1000
};

static Transport *server, *client;
static Micros now = SECONDS(1000);

/* Returns the peer that has connected, if one has. */
static Peer *serve(Transport *transport) {
    Peer *connected = NULL;
    for (TransportEvent event; transport_poll(transport, now, &event);)
        if (event.type == TRANSPORT_CONNECTED) connected = event.peer;
    transport_flush(transport, now);
    return connected;
}

/* Returns the server's peer, with nothing under way. */
static Peer *connect_and_settle(void) {
    Failure failure;
    server =
        transport_open(&(TransportOptions){.listen = &(Address){.ip = IP_LOOPBACK}}, now, &failure);
    client = transport_open(&(TransportOptions){0}, now, &failure);
    cr_assert(server && client, "%s", failure.text);
    transport_connect(client, transport_address(server), now);
    Peer *peer = NULL;
    while (!peer || peer_backlog_bytes(peer)) {
        now += MILLIS(1);
        serve(client);
        Peer *connected = serve(server);
        if (connected) peer = connected;
    }
    peer_pump(peer);
    return peer;
}

/* ENet 1.3.18 keeps such a piece in a list that 1.3.17 lacks. */
Test(unsent, a_piece_that_was_queued_before_a_read_still_leaves, .timeout = 30) {
    Peer *peer = connect_and_settle();
    uint64_t before = transport_totals(server).sent_bytes;
    peer_send_message(peer, (Bytes){(const uint8_t[MESSAGE_BYTES]){0}, MESSAGE_BYTES});
    size_t sent_bytes = peer_pump_paced(peer, 2000, 1e6);
    serve(server);
    assert_between(sent_bytes, MESSAGE_BYTES, 2000);
    assert_int(transport_totals(server).sent_bytes - before, sent_bytes);
    transport_close(client);
    transport_close(server);
}

Test(resend, a_paced_stream_counts_each_resent_piece_once, .timeout = 30) {
    Peer *peer = connect_and_settle();

    /* The client reads no more, so nothing is acknowledged. */
    peer_send_message(peer, (Bytes){(const uint8_t[MESSAGE_BYTES]){0}, MESSAGE_BYTES});
    size_t sent_bytes = peer_pump_paced(peer, 2000, 1e6);
    transport_flush(server, now);
    serve(server);
    assert_int(peer_take_lost_bytes(peer), 0);
    for (int resends = 0; resends < 2; resends++) {
        uint64_t before = transport_totals(server).sent_bytes;
        now += SECONDS(1);
        serve(server);
        serve(server);
        assert_int(transport_totals(server).sent_bytes - before, sent_bytes);
        assert_int(peer_take_lost_bytes(peer), sent_bytes);
        assert_int(peer_pump(peer), sent_bytes);
    }
    transport_close(client);
    transport_close(server);
}
