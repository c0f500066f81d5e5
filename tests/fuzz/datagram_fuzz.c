/* Strangers at the server's port: the filter, ENet behind it, the stream's framing and the
 * greeting. A stranger may go on in plaintext.
 *
 *     d  a datagram    o  the next ones come from another port    t  time passes
 *     g  as the first step: the port is a gateway's, which has dialled the stranger
 */
#include "tests/fuzz/fuzz.h"

#include "protocol/transport/enet/host.h"
#include "protocol/transport/internal.h"
#include "support/log.h"

#include <assert.h>
#include <string.h>

enum {
    PEERS_MAX = 4,
    SOCKET_READ_BYTES_MAX = 4096
};

typedef struct Stranger {
    Address address;
    const Bytes *unread;
} Stranger;

static bool receive(void *context, Address *from, Bytes *datagram) {
    Stranger *stranger = context;
    if (!stranger->unread) return false;
    *from = stranger->address;
    *datagram = *stranger->unread;
    stranger->unread = NULL;
    return true;
}

/* The fuzzer cannot read a challenge or a connect, so every one is made the same. */
static void fix_nonces(Transport *transport) {
    for (size_t i = 0; i < transport->peers.count; i++) {
        Peer *peer = transport->peers.items[i];
        memcpy(peer->nonce, "12345678", NONCE_BYTES);
        if (peer->outgoing && peer->channels.enet) ((ENetPeer *)peer->channels.enet)->connectID = 0;
    }
}

/* Sending each message back reads all of it, and gives the stranger something to acknowledge. */
static void serve(Transport *transport, Micros now) {
    for (TransportEvent event; transport_poll(transport, now, &event);)
        if (event.type == TRANSPORT_MESSAGE && event.bytes.size <= MESSAGE_BYTES_MAX)
            peer_send_message(event.peer, event.bytes);
    transport_flush(transport, now);
    fix_nonces(transport);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Stranger stranger = {.address = {.ip = ip_from_v4(1), .port = 1}};
    DatagramIo io = {SILENT_NETWORK.send, receive, &stranger};
    Micros now = SECONDS(1);
    log_set_level(LOG_LEVEL_ERROR);
    bool dials = size && data[0] == 'g';
    TransportOptions options = {.listen = dials ? NULL : &(Address){.port = 0},
                                .peers_max = PEERS_MAX,
                                .lanes = dials ? 1 : 2,
                                .io = &io,
                                .for_browsers = dials,
                                .plaintext_from_anywhere = true};
    Transport *transport = transport_open(&options, now, &(Failure){0});
    assert(transport);
    for (int i = 0; dials && i < PEERS_MAX; i++)
        transport_connect(transport, stranger.address, now);

    for (Script script = {.rest = {data, size}}; script_next(&script);) {
        bool is_datagram = script.action == 'd' && script.bytes.size <= SOCKET_READ_BYTES_MAX;
        stranger.unread = is_datagram ? &script.bytes : NULL;
        if (script.action == 'o') stranger.address.port++;
        if (script.action == 't') now += script_pause(&script);
        serve(transport, now);
    }
    transport_close(transport);
    return 0;
}
