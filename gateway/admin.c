#include "gateway/admin.h"

#include "support/program/metrics.h"

#define PREFIX "freshet_gateway_"

static void write_load(Buffer *out, const WebSocketServer *web) {
    const Counters *counters = &web->shared.counters;
    metrics_gauge(out, PREFIX "sockets", "Open TCP connections, WebSockets included.",
                  (double)web->acceptor->clients.count);
    metrics_gauge(out, PREFIX "browsers", "Open WebSockets.", (double)web->connections.count);
    metrics_counter(out, PREFIX "browsers_total", "WebSockets opened.", counters->browsers);
    metrics_counter(out, PREFIX "bad_frames_total", "Frames that could not be used.",
                    counters->bad_frames);
    metrics_counter(out, PREFIX "replaced_syncs_total", "Syncs that a browser was too slow for.",
                    counters->replaced_syncs +
                        webtransport_server_totals(web->webtransport).expired_datagrams);
    metrics_heading(out, PREFIX "refusals_total", "counter", "Connections refused or cut off.");
    for (Refusal refusal = REFUSAL_NONE + 1; refusal < REFUSAL_COUNT; refusal++)
        metrics_sample(out, PREFIX "refusals_total", "reason", REFUSALS[refusal].label,
                       (double)counters->refusals.counts[refusal]);
}

static void write_webtransport(Buffer *out, const WebTransportServer *server) {
    WebTransportTotals totals = webtransport_server_totals(server);
    metrics_gauge(out, PREFIX "quic_connections", "Open QUIC connections, handshakes included.",
                  (double)totals.connections);
    metrics_gauge(out, PREFIX "webtransport_browsers", "Browsers that are on WebTransport.",
                  (double)totals.browsers);
    metrics_counter(out, PREFIX "webtransport_moves_total", "Moves to WebTransport.", totals.moves);
    metrics_counter(out, PREFIX "webtransport_fallbacks_total", "Moves back to the WebSocket.",
                    totals.fallbacks);
}

static void write_traffic(Buffer *out, const WebSocketServer *web) {
    const Counters *counters = &web->shared.counters;
    TransportTotals server = router_totals(web->router);
    metrics_heading(out, PREFIX "sent_bytes_total", "counter", "Of frames, and of datagrams.");
    metrics_sample(out, PREFIX "sent_bytes_total", "to", "browsers", (double)counters->sent_bytes);
    metrics_sample(out, PREFIX "sent_bytes_total", "to", "server", (double)server.sent_bytes);
    metrics_heading(out, PREFIX "received_bytes_total", "counter", "Of frames, and of datagrams.");
    metrics_sample(out, PREFIX "received_bytes_total", "from", "browsers",
                   (double)counters->received_bytes);
    metrics_sample(out, PREFIX "received_bytes_total", "from", "server",
                   (double)server.received_bytes);
}

static void get_metrics(void *data, Bytes body, AdminReply *reply) {
    (void)body;
    const WebSocketServer *web = data;
    reply->content_type = METRICS_CONTENT_TYPE;
    metrics_process(&reply->body);
    write_load(&reply->body, web);
    write_traffic(&reply->body, web);
    if (web->webtransport) write_webtransport(&reply->body, web->webtransport);
    metrics_gauge(&reply->body, PREFIX "server_up", "0 while no game server answers.",
                  !servers_are_down(&web->router->servers));
    if (web->acceptor->tls)
        metrics_gauge(&reply->body, PREFIX "certificate_remaining_seconds",
                      "Until the certificate in use expires.",
                      tls_remaining_seconds(web->acceptor->tls));
}

/* The server's state does not decide it. Only browsers find out that the server is back, so a
 * balancer that kept them away would keep the gateway unhealthy for ever. */
static void get_health(void *data, Bytes body, AdminReply *reply) {
    (void)body;
    const WebSocketServer *web = data;
    if (web->stopping)
        admin_reply_error(reply, ADMIN_UNAVAILABLE, "stopping");
    else
        buffer_printf(&reply->body, "{\"status\":\"ok\",\"server\":\"%s\",\"browsers\":%zu}\n",
                      servers_are_down(&web->router->servers) ? "down" : "up",
                      web->connections.count);
}

const AdminRoute GATEWAY_ADMIN_ROUTES[] = {{"GET", "/metrics", .handle = get_metrics},
                                           {"GET", "/health", .handle = get_health},
                                           {.method = NULL}};
