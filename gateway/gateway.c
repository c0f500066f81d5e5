#include "gateway/gateway.h"

#include "gateway/admin.h"
#include "gateway/net/http_server.h"
#include "gateway/net/listener.h"
#include "support/log.h"
#include "support/program/shared_state.h"

#include <assert.h>
#include <inttypes.h>
#include <signal.h>
#include <unistd.h>

#define STOP_TIMEOUT SECONDS(2)

enum {
    TIMER_MS = 10
};
static_assert(MILLIS(TIMER_MS) <= TRANSPORT_POLL_INTERVAL, "resends happen on time");

static const int SIGNALS[] = {SIGINT, SIGTERM, SIGHUP};

typedef struct Gateway {
    const Settings *settings;
    Router router;
    uv_loop_t loop;
    Tls tls;
    AdminHttp *admin;
    uv_timer_t admin_timer;
    Listener listener;
    Acceptor acceptor;
    HttpServer http;
    WebSocketServer web;
    GatewaySecret generated_secret;
    uv_poll_t datagrams[TRANSPORTS_MAX];
    uv_timer_t timer; /* One for all browsers. */
    uv_prepare_t turn_end;
    uv_signal_t signals[COUNT_OF(SIGNALS)];
    Micros stop_by;
} Gateway;

static void read_server(Gateway *gateway, Transport *transport, Micros now) {
    for (TransportEvent event; transport_poll(transport, now, &event);)
        websocket_server_deliver(&gateway->web, &event, now);
    websocket_server_write(&gateway->web, now);
    gateway->web.has_sent = true; /* ENet's acknowledgements, at the least. */
}

static void on_datagrams(uv_poll_t *datagrams, int status, int events) {
    (void)status, (void)events;
    read_server(datagrams->loop->data, datagrams->data, clock_now());
}

static bool is_empty(const Gateway *gateway) {
    return !gateway->web.connections.count && !router_peer_count(&gateway->router);
}

/* These need the timer, but do not hold up a stop: requests' deadlines, names to wait for, and
 * servers to watch. */
static bool has_chores(const Gateway *gateway) {
    return gateway->acceptor.clients.count || gateway->router.servers.is_watching ||
           webtransport_server_totals(gateway->web.webtransport).connections ||
           !servers_are_found(&gateway->router.servers);
}

static void on_timer(uv_timer_t *timer) {
    Gateway *gateway = timer->loop->data;
    Micros now = clock_now();
    for (size_t i = 0; i < gateway->router.transport_count; i++)
        read_server(gateway, gateway->router.transports[i], now);
    acceptor_sweep(&gateway->acceptor, now);
    servers_update(&gateway->router.servers, gateway->router.transports[0], now);
    websocket_server_update(&gateway->web, now);
    webtransport_server_update(gateway->web.webtransport, now);
    bool has_work = !is_empty(gateway) || (has_chores(gateway) && !gateway->web.stopping);
    if (has_work && now < gateway->stop_by) return;
    uv_timer_stop(timer);
    if (gateway->web.stopping) uv_stop(timer->loop);
}

/* A flush scans every peer, so all that a turn has sent shares one. */
static void on_turn_end(uv_prepare_t *turn_end) {
    Gateway *gateway = turn_end->loop->data;
    if (gateway->web.has_sent) router_flush(&gateway->router, clock_now());
    gateway->web.has_sent = false;
    bool needs_timer = has_chores(gateway) || gateway->web.stopping;
    if (needs_timer && !uv_is_active((uv_handle_t *)&gateway->timer))
        uv_timer_start(&gateway->timer, on_timer, TIMER_MS, TIMER_MS);
}

static void reload_certificate(Gateway *gateway) {
    Tls *tls = &gateway->tls;
    Failure failure;
    if (!tls->context)
        log_info("there is no certificate to reload");
    else if (tls_load(tls, &failure))
        log_info("reloaded the certificate %s", tls->files.chain_path);
    else
        log_error("keeping the old certificate in use: %s", failure.text);
    webtransport_server_reload_certificate(gateway->web.webtransport);
}

static void begin_stop(Gateway *gateway) {
    if (gateway->web.stopping) return;
    Micros now = clock_now();
    gateway->stop_by = now + STOP_TIMEOUT;
    listener_stop(&gateway->listener);
    websocket_server_dismiss_all(&gateway->web, now);
    gateway->web.has_sent = true;
}

static void on_signal(uv_signal_t *signal, int number) {
    Gateway *gateway = signal->loop->data;
    if (number == SIGHUP)
        reload_certificate(gateway);
    else
        begin_stop(gateway);
}

static void on_accept(void *context, int fd, Ip from) {
    Gateway *gateway = context;
    TcpClient *client = acceptor_admit(&gateway->acceptor, fd, from, clock_now());
    if (client) http_server_adopt(&gateway->http, client);
}

static void on_websocket(void *web, TcpClient *client, Bytes request) {
    websocket_server_adopt(web, client, request);
}

static void on_webtransport(void *web, Browser *browser, Micros now) {
    websocket_server_serve(web, browser, now);
}

static void on_admin_timer(uv_timer_t *timer) {
    admin_http_serve(((Gateway *)timer->loop->data)->admin);
}

static void start_handles(Gateway *gateway) {
    uv_loop_t *loop = &gateway->loop;
    listener_start(&gateway->listener, loop);
    for (size_t i = 0; i < gateway->router.transport_count; i++) {
        uv_poll_t *datagrams = &gateway->datagrams[i];
        uv_poll_init_socket(loop, datagrams, transport_socket(gateway->router.transports[i]));
        datagrams->data = gateway->router.transports[i];
        uv_poll_start(datagrams, UV_READABLE, on_datagrams);
    }
    uv_timer_init(loop, &gateway->timer);
    uv_timer_init(loop, &gateway->admin_timer);
    if (gateway->admin)
        uv_timer_start(&gateway->admin_timer, on_admin_timer, 0, ADMIN_SERVE_INTERVAL / MILLIS(1));
    uv_prepare_init(loop, &gateway->turn_end);
    uv_prepare_start(&gateway->turn_end, on_turn_end);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        uv_signal_init(loop, &gateway->signals[i]);
        uv_signal_start(&gateway->signals[i], on_signal, SIGNALS[i]);
    }
}

static void close_handles(Gateway *gateway) {
    for (size_t i = 0; i < gateway->router.transport_count; i++)
        uv_close((uv_handle_t *)&gateway->datagrams[i], NULL);
    uv_close((uv_handle_t *)&gateway->timer, NULL);
    uv_close((uv_handle_t *)&gateway->admin_timer, NULL);
    uv_close((uv_handle_t *)&gateway->turn_end, NULL);
    for (size_t i = 0; i < COUNT_OF(SIGNALS); i++) {
        uv_close((uv_handle_t *)&gateway->signals[i], NULL);
        signal(SIGNALS[i], SIG_IGN); /* A second one must not spoil a clean exit. */
    }
}

/* A gateway works without it, so a failure is no reason to stop. */
static void find_secret(Gateway *gateway) {
    BrowserOptions *options = &gateway->web.shared.options;
    Failure failure;
    if (options->gateway_secret) return;
    options->secret_is_optional = true;
    if (gateway_secret_load(&gateway->generated_secret, &failure))
        options->gateway_secret = gateway->generated_secret.text;
    else
        log_warn("cannot share a secret with the server: %s", failure.text);
}

static void warn_of_public_gaps(const Gateway *gateway) {
    const AcceptorOptions *acceptor = &gateway->settings->acceptor;
    if (ip_is_loopback(gateway->listener.address.ip) && !acceptor->proxies.count) return;
    const BrowserOptions *browser = &gateway->web.shared.options;
    if (!browser->gateway_secret ||
        (browser->secret_is_optional && !servers_are_local(&gateway->router.servers)))
        log_warn("without --gateway-secret, a server on another machine takes all browsers for one "
                 "address");
    if (!gateway->acceptor.tls && !acceptor->proxies.count && !acceptor->allow_plaintext)
        log_warn(
            "without --cert or --trusted-proxy, only browsers on a private network can log in");
}

static void announce(const Gateway *gateway) {
    warn_of_public_gaps(gateway);
    webtransport_server_announce(gateway->web.webtransport);
    if (gateway->admin)
        log_info("admin on http://%s/", address_text(admin_http_address(gateway->admin)).text);
    log_info(
        "listening on %s (%s), for the server at %s", address_text(gateway->listener.address).text,
        gateway->acceptor.tls ? "TCP, TLS" : "TCP", servers_text(&gateway->router.servers).text);
}

static void serve(Gateway *gateway) {
    find_secret(gateway);
    start_handles(gateway);
    announce(gateway);
    uv_run(&gateway->loop, UV_RUN_DEFAULT);
    close_handles(gateway);

    const Counters *counters = &gateway->web.shared.counters;
    log_info("stopped: %" PRIu64 " browsers, %" PRIu64 " bad frames, %" PRIu64 " syncs replaced",
             counters->browsers, counters->bad_frames, counters->replaced_syncs);
}

static bool open_webtransport(Gateway *gateway, Failure *failure) {
    const Settings *settings = gateway->settings;
    const WebTransportOptions options = {
        .listen = *settings->webtransport.host ? &settings->webtransport : NULL,
        .tcp_address = gateway->listener.address,
        .servers = &settings->servers,
        .acceptor = &gateway->acceptor,
        .on_activity = on_webtransport,
        .context = &gateway->web};
    return !settings->has_webtransport ||
           webtransport_server_open(&gateway->web.webtransport, &options, failure);
}

static bool run_loop(Gateway *gateway, Failure *failure) {
    int status = uv_loop_init(&gateway->loop);
    if (status < 0) return fail(failure, "cannot start libuv: %s", uv_strerror(status));
    gateway->loop.data = gateway;
    gateway->acceptor.quotas = quotas_create(&gateway->settings->acceptor.quota);
    bool started = websocket_server_start(&gateway->web, &gateway->loop, failure) &&
                   http_server_start(&gateway->http, &gateway->loop, failure) &&
                   open_webtransport(gateway, failure);
    if (started) serve(gateway);
    http_server_stop(&gateway->http);
    acceptor_close(&gateway->acceptor);
    webtransport_server_close(gateway->web.webtransport);
    websocket_server_close(&gateway->web);
    uv_run(&gateway->loop, UV_RUN_DEFAULT);
    websocket_server_free(&gateway->web);
    webtransport_server_free(gateway->web.webtransport);
    acceptor_free(&gateway->acceptor);
    uv_loop_close(&gateway->loop);
    return started;
}

static bool open_tls(Gateway *gateway, Failure *failure) {
    const Settings *settings = gateway->settings;
    if (!settings->certificate_path) return true;
    gateway->tls.files = (CertificateOptions){.chain_path = settings->certificate_path,
                                              .key_path = settings->key_path};
    gateway->acceptor.tls = &gateway->tls;
    return tls_load(&gateway->tls, failure);
}

static bool open_admin(Gateway *gateway, Failure *failure) {
    const Settings *settings = gateway->settings;
    if (!*settings->admin.host) return true;
    AdminHttpOptions options = {
        .token = settings->admin_token, .routes = GATEWAY_ADMIN_ROUTES, .data = &gateway->web};
    if (address_resolve(&settings->admin, &options.listen, failure))
        gateway->admin = admin_http_open(&options, failure);
    return gateway->admin;
}

bool gateway_run(const Settings *settings, const Site *site, Failure *failure) {
    Gateway gateway = {
        .settings = settings,
        .listener = {.on_accept = on_accept, .context = &gateway},
        .acceptor = {.options = &settings->acceptor,
                     .refusals = &gateway.web.shared.counters.refusals,
                     .loop = &gateway.loop},
        .http = {.pages = {.site = site, .policy = settings->policy},
                 .on_websocket = on_websocket,
                 .context = &gateway.web},
        .web = {.router = &gateway.router,
                .acceptor = &gateway.acceptor,
                .places = {.quotas = &gateway.acceptor.quotas, .count_max = settings->browsers_max},
                .shared.options = settings->browser},
        .stop_by = NEVER};
    Address listen;
    if (!address_resolve(&settings->listen, &listen, failure) ||
        !listener_open(&gateway.listener, listen, failure))
        return false;
    bool ran = open_tls(&gateway, failure) &&
               router_open(&gateway.router, &settings->servers, settings->browsers_max, failure) &&
               open_admin(&gateway, failure) && run_loop(&gateway, failure);
    if (!ran) close(gateway.listener.fd);
    admin_http_close(gateway.admin);
    router_close(&gateway.router);
    tls_free(&gateway.tls);
    return ran;
}
