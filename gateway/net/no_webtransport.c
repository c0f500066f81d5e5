/* What a gateway that is built without ngtcp2 has in place of webtransport_server.c. */
#include "gateway/net/webtransport_server.h"

bool webtransport_server_open(WebTransportServer **server, const WebTransportOptions *options,
                              Failure *failure) {
    *server = NULL;
    return !options->listen || fail(failure, "this gateway was built without WebTransport");
}

void webtransport_server_announce(const WebTransportServer *server) {
    (void)server;
}

void webtransport_server_reload_certificate(WebTransportServer *server) {
    (void)server;
}

void webtransport_server_update(WebTransportServer *server, Micros now) {
    (void)server, (void)now;
}

WebTransportTotals webtransport_server_totals(const WebTransportServer *server) {
    (void)server;
    return (WebTransportTotals){0};
}

void webtransport_server_close(WebTransportServer *server) {
    (void)server;
}

void webtransport_server_free(WebTransportServer *server) {
    (void)server;
}

void webtransport_serve(WebTransportServer *server, WebTransport *carrier, Micros now) {
    (void)server, (void)carrier, (void)now;
}
