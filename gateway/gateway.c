#include "gateway/gateway.h"

#include "gateway/net/listener.h"
#include "gateway/net/web_server.h"
#include "protocol/message.h"
#include "support/log.h"

#include <assert.h>
#include <inttypes.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

#define STOP_TIMEOUT SECONDS(2)

enum {
    TIMER_MS = 10
};
static_assert(MILLIS(TIMER_MS) <= TRANSPORT_POLL_INTERVAL, "resends happen on time");

static const int STOP_SIGNALS[] = {SIGINT, SIGTERM};

typedef struct Gateway {
    uv_loop_t loop;
    Listener listener;
    WebServer web;
    uv_poll_t datagrams;
    uv_timer_t timer; /* One for all browsers. */
    uv_prepare_t turn_end;
    uv_signal_t signals[COUNT_OF(STOP_SIGNALS)];
    bool server_is_down;
    Micros stop_by;
} Gateway;

/* One line for each outage, however many browsers run into it. */
static void log_server_health(Gateway *gateway, const TransportEvent *event) {
    if (event->type == TRANSPORT_CONNECTED && gateway->server_is_down) {
        log_info("the server at %s answers again", address_text(gateway->web.game_server).text);
        gateway->server_is_down = false;
    }
    if (event->type != TRANSPORT_CLOSED || gateway->server_is_down) return;
    gateway->server_is_down =
        !strcmp(event->code, CODE_UNREACHABLE) || !strcmp(event->code, CODE_LOST);
    if (gateway->server_is_down) log_warn("%s", event->text);
}

static void read_server(Gateway *gateway, Micros now) {
    for (TransportEvent event; transport_poll(gateway->web.transport, now, &event);) {
        log_server_health(gateway, &event);
        web_server_deliver(&event, now);
    }
    gateway->web.has_sent = true; /* ENet's acknowledgements, at the least. */
}

static void on_datagrams(uv_poll_t *datagrams, int status, int events) {
    (void)status, (void)events;
    read_server(datagrams->loop->data, clock_now());
}

static bool is_empty(const Gateway *gateway) {
    return !gateway->web.connections.count && !transport_peer_count(gateway->web.transport);
}

static void on_timer(uv_timer_t *timer) {
    Gateway *gateway = timer->loop->data;
    Micros now = clock_now();
    read_server(gateway, now);
    web_server_update(&gateway->web, now);
    if (!is_empty(gateway) && now < gateway->stop_by) return;
    uv_timer_stop(timer);
    if (gateway->web.stopping) uv_stop(timer->loop);
}

/* A flush scans every peer, so all that a turn has sent shares one. */
static void on_turn_end(uv_prepare_t *turn_end) {
    Gateway *gateway = turn_end->loop->data;
    if (!gateway->web.has_sent) return;
    gateway->web.has_sent = false;
    transport_flush(gateway->web.transport, clock_now());
    bool needs_timer = gateway->web.connections.count || gateway->web.stopping;
    if (needs_timer && !uv_is_active((uv_handle_t *)&gateway->timer))
        uv_timer_start(&gateway->timer, on_timer, TIMER_MS, TIMER_MS);
}

static void on_signal(uv_signal_t *signal, int number) {
    (void)number;
    Gateway *gateway = signal->loop->data;
    if (gateway->web.stopping) return;
    Micros now = clock_now();
    gateway->stop_by = now + STOP_TIMEOUT;
    listener_stop(&gateway->listener);
    web_server_dismiss_all(&gateway->web, now);
    gateway->web.has_sent = true;
}

static void on_accept(void *web, int fd) {
    web_server_adopt(web, fd);
}

static void start_handles(Gateway *gateway) {
    uv_loop_t *loop = &gateway->loop;
    listener_start(&gateway->listener, loop);
    uv_poll_init_socket(loop, &gateway->datagrams, transport_socket(gateway->web.transport));
    uv_poll_start(&gateway->datagrams, UV_READABLE, on_datagrams);
    uv_timer_init(loop, &gateway->timer);
    uv_prepare_init(loop, &gateway->turn_end);
    uv_prepare_start(&gateway->turn_end, on_turn_end);
    for (size_t i = 0; i < COUNT_OF(STOP_SIGNALS); i++) {
        uv_signal_init(loop, &gateway->signals[i]);
        uv_signal_start(&gateway->signals[i], on_signal, STOP_SIGNALS[i]);
    }
}

static void close_handles(Gateway *gateway) {
    uv_close((uv_handle_t *)&gateway->datagrams, NULL);
    uv_close((uv_handle_t *)&gateway->timer, NULL);
    uv_close((uv_handle_t *)&gateway->turn_end, NULL);
    for (size_t i = 0; i < COUNT_OF(STOP_SIGNALS); i++) {
        uv_close((uv_handle_t *)&gateway->signals[i], NULL);
        signal(STOP_SIGNALS[i], SIG_IGN); /* A second one must not spoil a clean exit. */
    }
}

static void serve(Gateway *gateway) {
    start_handles(gateway);
    log_info("listening on %s (TCP), for the server at %s",
             address_text(gateway->listener.address).text,
             address_text(gateway->web.game_server).text);
    uv_run(&gateway->loop, UV_RUN_DEFAULT);
    close_handles(gateway);

    const Counters *counters = &gateway->web.commons.counters;
    log_info("stopped: %" PRIu64 " browsers, %" PRIu64 " bad frames, %" PRIu64 " syncs replaced",
             counters->browsers, counters->bad_frames, counters->replaced_syncs);
}

static bool run_loop(Gateway *gateway, Failure *failure) {
    int status = uv_loop_init(&gateway->loop);
    if (status < 0) return fail(failure, "cannot start libuv: %s", uv_strerror(status));
    gateway->loop.data = gateway;
    bool started = web_server_start(&gateway->web, &gateway->loop, failure);
    if (started) serve(gateway);
    web_server_close(&gateway->web);
    uv_run(&gateway->loop, UV_RUN_DEFAULT);
    web_server_free(&gateway->web);
    uv_loop_close(&gateway->loop);
    return started;
}

bool gateway_run(const GatewayOptions *options, Failure *failure) {
    Gateway gateway = {.listener = {.on_accept = on_accept, .context = &gateway.web},
                       .web = {.site = options->site,
                               .game_server = options->server,
                               .browsers_max = options->browsers_max},
                       .stop_by = NEVER};
    if (!listener_open(&gateway.listener, options->listen, failure)) return false;
    /* More peers than browsers, because a peer takes a moment to say goodbye. */
    gateway.web.transport =
        transport_open(&(TransportOptions){.peers_max = TRANSPORT_PEERS_MAX}, clock_now(), failure);
    bool ran = gateway.web.transport && run_loop(&gateway, failure);
    if (!ran) close(gateway.listener.fd);
    transport_close(gateway.web.transport);
    return ran;
}
