/* On real sockets, so that e2e/symbolic-enet.test.js can run it where the hooks do not take. */
#include "protocol/transport/transport.h"
#include "tests/helpers/check.h"

enum {
    MESSAGE_BYTES = 1000
};

/* Returns the peer that has connected, if one has. */
static Peer *serve(Transport *transport, Micros now) {
    Peer *connected = NULL;
    for (TransportEvent event; transport_poll(transport, now, &event);)
        if (event.type == TRANSPORT_CONNECTED) connected = event.peer;
    transport_flush(transport, now);
    return connected;
}

Test(resend, a_paced_stream_counts_each_resent_piece_once, .timeout = 30) {
    Failure failure;
    Micros now = SECONDS(1000);
    Transport *server =
        transport_open(&(TransportOptions){.listen = &(Address){.ip = IP_LOOPBACK}}, now, &failure);
    Transport *client = transport_open(&(TransportOptions){0}, now, &failure);
    cr_assert(server && client, "%s", failure.text);
    transport_connect(client, transport_address(server), now);
    Peer *peer = NULL;
    while (!peer || peer_backlog_bytes(peer)) {
        serve(client, now += MILLIS(1));
        Peer *connected = serve(server, now);
        if (connected) peer = connected;
    }
    peer_pump(peer);

    /* The client reads no more, so nothing is acknowledged. */
    peer_send_message(peer, (Bytes){(const uint8_t[MESSAGE_BYTES]){0}, MESSAGE_BYTES});
    size_t sent_bytes = peer_pump_paced(peer, 2000, 1e6);
    transport_flush(server, now);
    serve(server, now);
    assert_int(peer_take_lost_bytes(peer), 0);
    for (int resends = 0; resends < 2; resends++) {
        uint64_t before = transport_totals(server).sent_bytes;
        serve(server, now += SECONDS(1));
        serve(server, now);
        assert_int(transport_totals(server).sent_bytes - before, sent_bytes);
        assert_int(peer_take_lost_bytes(peer), sent_bytes);
        assert_int(peer_pump(peer), sent_bytes);
    }
    transport_close(client);
    transport_close(server);
}
