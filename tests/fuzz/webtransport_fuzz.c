/* What a browser can send for WebTransport, once ngtcp2 has opened the packets.
 *
 *     h  the first bytes of a QUIC stream      d  a datagram
 *     n  a notice, without its first byte      s  bytes of the session's stream
 *     w  the gateway writes these bytes        l  it loses the session
 */
#include "tests/fuzz/fuzz.h"

#include "gateway/browser/dialect.h"
#include "gateway/quic/http3.h"

#include <assert.h>
#include <string.h>

static void read_head(Bytes stream) {
    Http3Head head = http3_read_head(stream);
    assert(head.size_bytes <= stream.size);
    assert(head.type || stream.size < HTTP3_HEAD_BYTES_MAX);
    assert(strlen(head.request.path) < sizeof head.request.path);
    assert(strlen(head.request.origin) < sizeof head.request.origin);
}

static void send_notice(Browser *browser, Bytes rest) {
    browser_receive(browser, (FramePiece){text_bytes("\xc1"), .binary = true}, 0);
    browser_receive(browser, (FramePiece){rest, .binary = true, .last = true}, 0);
}

/* As gateway/net/webtransport_server.c does, with a session that opens at once. */
static void serve(Browser *browser) {
    Handover *handover = browser->handover;
    if (handover && browser->ended) browser_use_websocket(browser);
    if (handover && handover->wants_offer && !browser->ended) {
        handover_offer(handover, text_bytes("{}"));
        browser_use_stream(browser);
    }
    if (browser_is_on_webtransport(browser)) browser_take_stream(browser, 0);
    while (browser_has_output(browser, 0) && browser_next_frame(browser, 0).type != OUTGOING_CLOSE)
        continue;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    SharedScratch shared = {.options.frames_per_second_max = 1000};
    Browser *browser = browser_create(&V2_DIALECT, &shared, IP_LOOPBACK, 0);
    for (Script script = {.rest = {data, size}}; script_next(&script);) {
        Bytes payload;
        if (script.action == 'h') read_head(script.bytes);
        if (script.action == 'n') send_notice(browser, script.bytes);
        if (script.action == 'w' && script.bytes.size) browser_send(browser, script.bytes);
        if (browser_is_on_webtransport(browser)) {
            if (script.action == 's') browser_on_stream(browser, script.bytes, 0);
            if (script.action == 'd' && http3_read_datagram(script.bytes, 0, &payload))
                browser_on_datagram(browser, payload, 0);
            if (script.action == 'l') browser_use_websocket(browser);
        }
        serve(browser);
    }
    browser_destroy(browser);
    shared_scratch_free(&shared);
    return 0;
}
