/* Strangers at the server's port: the filter, ENet behind it, the stream's framing and the
 * handshake, as far as somebody gets who cannot see the answers.
 *
 *     d  a datagram    o  the next ones come from another port    t  time passes
 */
#include "tests/fuzz/fuzz.h"

#include "support/log.h"

#include <assert.h>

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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Stranger stranger = {.address = {.ip = 1, .port = 1}};
    DatagramIo io = {SILENT_NETWORK.send, receive, &stranger};
    Micros now = SECONDS(1);
    log_set_level(LOG_LEVEL_ERROR);
    Transport *transport = transport_open(
        &(TransportOptions){.listen = &(Address){0}, .peers_max = PEERS_MAX, .io = &io}, now,
        &(Failure){0});
    assert(transport);

    for (Script script = {.rest = {data, size}}; script_next(&script);) {
        bool is_datagram = script.action == 'd' && script.bytes.size <= SOCKET_READ_BYTES_MAX;
        stranger.unread = is_datagram ? &script.bytes : NULL;
        if (script.action == 'o') stranger.address.port++;
        if (script.action == 't') now += script_pause(&script);
        bool got_in = transport_poll(transport, now, &(TransportEvent){0});
        assert(!got_in);
        transport_flush(transport, now);
    }
    transport_close(transport);
    return 0;
}
