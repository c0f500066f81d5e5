/* WebTransport, as a second carrier for a browser that has a WebSocket. The WebSocket stays open:
 * it has passed the gateway's checks, it holds the browser's place, and it is the way back.
 *
 * A gateway that is built without ngtcp2 has no_webtransport.c in place of this, and makes no
 * offer.
 */
#pragma once

#include "gateway/browser/browser.h"
#include "gateway/net/acceptor.h"
#include "gateway/routing/servers.h"

typedef struct WebTransportServer WebTransportServer;

typedef struct WebTransportOptions {
    const HostPort *listen; /* NULL for the address of the TCP port, as far as that is free. */
    Address tcp_address;
    const ServerOptions *servers;
    Acceptor *acceptor; /* For its rules, its certificate and its loop. */
    /* Called when the browser may have something for the server or for its WebSocket. */
    void (*on_activity)(void *context, Browser *browser, Micros now);
    void *context;
} WebTransportOptions;

/* One browser's part. Set the first two members, and zero the rest. */
typedef struct WebTransport {
    Browser *browser;
    const TcpClient *websocket;

    WebTransportServer *server;  /* From an offer until the move back. */
    struct QuicConnection *quic; /* Once the offer is taken up. */
    uint64_t ticket[2];
    size_t offer_index;
    bool has_stream;
    bool is_counted; /* Among the browsers that have moved. */
} WebTransport;

typedef struct WebTransportTotals {
    size_t connections, browsers;
    uint64_t moves, fallbacks, expired_datagrams;
} WebTransportTotals;

/* `*server` may be NULL even after a success. Every other call takes that as "no WebTransport". */
bool webtransport_server_open(WebTransportServer **server, const WebTransportOptions *options,
                              Failure *failure);
void webtransport_server_announce(const WebTransportServer *server);
void webtransport_server_reload_certificate(WebTransportServer *server);
void webtransport_server_update(WebTransportServer *server, Micros now);
WebTransportTotals webtransport_server_totals(const WebTransportServer *server);

/* Ending takes two steps, with the loop running in between. */
void webtransport_server_close(WebTransportServer *server);
void webtransport_server_free(WebTransportServer *server);

/* Does what the browser's state asks for: an offer, a move either way, or sending. */
void webtransport_serve(WebTransportServer *server, WebTransport *carrier, Micros now);
