#include "gateway/net/webtransport_server.h"

#include "gateway/quic/quic.h"
#include "support/containers/id_map.h"
#include "support/log.h"
#include "support/random.h"

#include <inttypes.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <string.h>

struct WebTransportServer {
    WebTransportOptions options;
    QuicEndpoint *quic;
    Failure why_elsewhere; /* Empty unless the TCP port's number could not be had. */
    uv_poll_t readable;
    Credentials *credentials; /* A self-signed one is made for the first offer. */
    ARRAY(WebTransport *) offers;
    IdMap offer_places; /* By the first half of the ticket. */
    WebTransportTotals totals;
};

typedef struct TicketPath {
    char text[sizeof "/" + 32];
} TicketPath;

static TicketPath path_of(const WebTransport *carrier) {
    TicketPath path;
    snprintf(path.text, sizeof path.text, "/%016" PRIx64 "%016" PRIx64, carrier->ticket[0],
             carrier->ticket[1]);
    return path;
}

static void use_credentials(WebTransportServer *server, Credentials *credentials,
                            const Failure *failure) {
    if (!credentials) {
        log_error("WebTransport: %s", failure->text);
        return;
    }
    credentials_release(server->credentials);
    server->credentials = credentials;
}

static void renew_own_certificate(WebTransportServer *server) {
    Micros wall_now = clock_wall();
    Failure failure;
    if (!server->options.acceptor->tls &&
        (!server->credentials || credentials_are_old(server->credentials, wall_now)))
        use_credentials(server, credentials_generate(wall_now, &failure), &failure);
}

void webtransport_server_reload_certificate(WebTransportServer *server) {
    const Tls *tls = server ? server->options.acceptor->tls : NULL;
    Failure failure;
    if (tls) use_credentials(server, credentials_copy(tls->context, &failure), &failure);
}

/* Whatever forwards another port to ours knows nothing of a UDP port that we picked. A page would
 * fail to reach that, or would go round a link that is there to be played through. */
static bool can_reach(const WebTransportServer *server, const WebTransport *carrier) {
    return !*server->why_elsewhere.text ||
           carrier->websocket->dialled_port == server->options.tcp_address.port;
}

static void offer(WebTransportServer *server, WebTransport *carrier) {
    renew_own_certificate(server);
    if (!server->credentials || !can_reach(server, carrier)) {
        carrier->browser->handover->wants_offer = false;
        return;
    }
    carrier->server = server;
    random_secret(carrier->ticket, sizeof carrier->ticket);
    carrier->offer_index = server->offers.count;
    ARRAY_PUSH(server->offers, carrier);
    id_map_set(&server->offer_places, carrier->ticket[0], (uint32_t)carrier->offer_index);

    Buffer json = {0};
    buffer_printf(&json, "{\"path\":\"%s\"", path_of(carrier).text);
    /* Otherwise the page uses its WebSocket's port, which is right behind a forwarded one too. */
    if (server->options.listen || *server->why_elsewhere.text)
        buffer_printf(&json, ",\"port\":%u", quic_address(server->quic).port);
    if (server->credentials->is_self_signed)
        buffer_printf(&json, ",\"sha256\":\"%s\"", server->credentials->hash_hex);
    buffer_append_text(&json, "}");
    handover_offer(carrier->browser->handover, buffer_bytes(&json));
    buffer_free(&json);
}

static void remove_offer(WebTransport *carrier) {
    WebTransportServer *server = carrier->server;
    WebTransport *last = server->offers.items[server->offers.count - 1];
    last->offer_index = carrier->offer_index;
    id_map_set(&server->offer_places, last->ticket[0], (uint32_t)last->offer_index);
    id_map_remove(&server->offer_places, carrier->ticket[0]);
    ARRAY_SWAP_REMOVE(server->offers, carrier->offer_index);
}

static WebTransport *find_offer(const WebTransportServer *server, const char *path) {
    char half[sizeof "ffffffffffffffff"] = {0};
    uint32_t place;
    if (strlen(path) != sizeof(TicketPath) - 1) return NULL;
    uint64_t key = strtoull(memcpy(half, path + 1, sizeof half - 1), NULL, 16);
    if (!id_map_find(&server->offer_places, key, &place)) return NULL;
    WebTransport *carrier = server->offers.items[place];
    return CRYPTO_memcmp(path, path_of(carrier).text, sizeof(TicketPath)) ? NULL : carrier;
}

static void *on_request(void *context, QuicConnection *quic, const Http3Request *request) {
    WebTransportServer *server = context;
    WebTransport *carrier = find_offer(server, request->path);
    if (!carrier) return NULL;
    if (strcmp(request->origin, carrier->websocket->origin) != 0) {
        refusals_note(server->options.acceptor->refusals, REFUSAL_ORIGIN, carrier->browser->ip);
        return NULL;
    }
    remove_offer(carrier);
    carrier->quic = quic;
    return carrier;
}

static void on_stream(void *owner, Bytes bytes, Micros now) {
    WebTransport *carrier = owner;
    carrier->has_stream = true;
    browser_on_stream(carrier->browser, bytes, now);
}

static void on_datagram(void *owner, Bytes bytes, Micros now) {
    browser_on_datagram(((WebTransport *)owner)->browser, bytes, now);
}

static void on_progress(void *owner, Micros now) {
    WebTransport *carrier = owner;
    const WebTransportOptions *options = &carrier->server->options;
    options->on_activity(options->context, carrier->browser, now);
}

static void forget(WebTransport *carrier) {
    WebTransportTotals *totals = &carrier->server->totals;
    totals->browsers -= carrier->is_counted;
    totals->fallbacks += carrier->is_counted && !carrier->browser->ended;
    browser_use_websocket(carrier->browser);
    *carrier = (WebTransport){carrier->browser, .websocket = carrier->websocket};
}

static void on_closed(void *owner, Micros now) {
    WebTransport *carrier = owner;
    const WebTransportOptions *options = &carrier->server->options;
    forget(carrier);
    options->on_activity(options->context, carrier->browser, now);
}

static void withdraw(WebTransport *carrier) {
    if (carrier->quic)
        quic_close(carrier->quic);
    else
        remove_offer(carrier);
    forget(carrier);
}

static void send_all(WebTransport *carrier, Micros now) {
    Browser *browser = carrier->browser;
    QuicConnection *quic = carrier->quic;
    if (browser->handover->peer_has_moved && browser_wants_input(browser)) quic_resume_stream(quic);
    if (quic_stream_has_room(quic)) quic_write_stream(quic, browser_take_stream(browser, now));
    for (Bytes packet; (packet = browser_take_datagram(browser, now)).size;)
        quic_write_datagram(quic, browser->transfers, packet, now);
    quic_flush(quic, now);
}

void webtransport_serve(WebTransportServer *server, WebTransport *carrier, Micros now) {
    Browser *browser = carrier->browser;
    const Handover *handover = browser->handover;
    if (!server || !handover) return;
    /* A browser's last frames go on the WebSocket, so that they come before its close. */
    if (carrier->server && (browser->ended || !handover->has_offer)) withdraw(carrier);
    if (handover->wants_offer && !handover->notices.count && !browser->ended)
        offer(server, carrier);
    if (carrier->has_stream && !carrier->is_counted && browser_use_stream(browser)) {
        carrier->is_counted = true;
        server->totals.browsers++;
        server->totals.moves++;
    }
    if (handover->has_moved) send_all(carrier, now);
}

static void read_socket(WebTransportServer *server, Micros now) {
    quic_read(server->quic, server->offers.count ? server->credentials : NULL, now);
}

static void on_readable(uv_poll_t *readable, int status, int events) {
    (void)status, (void)events;
    read_socket(readable->data, clock_now());
}

/* A game server may share our machine and our port's number, and may start after us. */
static bool is_for_servers(uint16_t port, const ServerOptions *servers) {
    for (size_t i = 0; i < servers->count; i++)
        if (servers->names[i].port == port) return true;
    return port == DEFAULT_PORT;
}

static QuicEndpoint *open_beside_tcp(WebTransportServer *server, const QuicOptions *options,
                                     Failure *failure) {
    Address address = server->options.tcp_address;
    QuicEndpoint *quic = NULL;
    if (is_for_servers(address.port, server->options.servers))
        failure_set(&server->why_elsewhere, "UDP port %u is left to game servers", address.port);
    else
        quic = quic_open(options, address, &server->why_elsewhere);
    return quic ? quic : quic_open(options, (Address){.ip = address.ip}, failure);
}

bool webtransport_server_open(WebTransportServer **opened, const WebTransportOptions *options,
                              Failure *failure) {
    WebTransportServer *server = NEW(WebTransportServer);
    server->options = *options;
    Acceptor *acceptor = options->acceptor;
    const QuicOptions quic = {{on_request, on_stream, on_datagram, on_progress, on_closed},
                              .context = server,
                              .quotas = &acceptor->quotas,
                              .refusals = acceptor->refusals,
                              .request_timeout = acceptor->options->request_timeout};
    Address listen;
    if (!options->listen)
        server->quic = open_beside_tcp(server, &quic, failure);
    else if (address_resolve(options->listen, &listen, failure))
        server->quic = quic_open(&quic, listen, failure);
    *opened = server->quic ? server : NULL;
    if (!server->quic) {
        free(server);
        if (!options->listen) log_warn("browsers get no WebTransport: %s", failure->text);
        return !options->listen;
    }
    webtransport_server_reload_certificate(server);
    uv_poll_init_socket(acceptor->loop, &server->readable, quic_socket(server->quic));
    server->readable.data = server;
    uv_poll_start(&server->readable, UV_READABLE, on_readable);
    return true;
}

void webtransport_server_announce(const WebTransportServer *server) {
    if (!server) return;
    AddressText address = address_text(quic_address(server->quic));
    if (*server->why_elsewhere.text)
        log_info("WebTransport on UDP %s (%s; --webtransport sets a fixed port)", address.text,
                 server->why_elsewhere.text);
    else
        log_info("WebTransport on UDP %s", address.text);
}

void webtransport_server_update(WebTransportServer *server, Micros now) {
    if (!server || !quic_totals(server->quic).connections) return;
    read_socket(server, now); /* After a stall, what waits there shows that nobody is lost. */
    quic_update(server->quic, now);
}

WebTransportTotals webtransport_server_totals(const WebTransportServer *server) {
    if (!server) return (WebTransportTotals){0};
    WebTransportTotals totals = server->totals;
    QuicTotals quic = quic_totals(server->quic);
    totals.connections = quic.connections;
    totals.expired_datagrams = quic.expired_datagrams;
    return totals;
}

void webtransport_server_close(WebTransportServer *server) {
    if (server) uv_close((uv_handle_t *)&server->readable, NULL);
}

void webtransport_server_free(WebTransportServer *server) {
    if (!server) return;
    quic_destroy(server->quic);
    credentials_release(server->credentials);
    id_map_free(&server->offer_places);
    free(server->offers.items);
    free(server);
}
