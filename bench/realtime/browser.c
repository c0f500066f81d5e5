#include "bench/realtime/browser.h"

#include "bench/realtime/web_socket.h"

enum {
    RECEIVE_BYTES = 65536
};

struct Browser {
    Page *page;
    struct lws_context *context;
    struct lws *socket; /* NULL once it has ended. */
    Micros served_at;
    Buffer incoming, outgoing;
};

const bool BROWSER_IS_BUILT = true;

static void on_piece(Browser *browser, const void *piece, size_t size_bytes) {
    buffer_append(&browser->incoming, piece, size_bytes);
    if (!lws_is_final_fragment(browser->socket)) return;
    page_receive(browser->page, buffer_bytes(&browser->incoming), clock_now());
    browser->incoming.size = 0;
}

static bool write_one(Browser *browser) {
    return web_socket_write_next(browser->socket, &browser->page->outgoing, &browser->outgoing);
}

static void on_ended(Browser *browser) {
    const PageOptions *options = &browser->page->options;
    if (browser->socket)
        options->on_event(options->data, &(FreshetEvent){.type = FRESHET_EVENT_CLOSED},
                          clock_now());
    browser->socket = NULL;
}

static int on_socket(struct lws *socket, enum lws_callback_reasons reason, void *user, void *in,
                     size_t size_bytes) {
    (void)socket;
    switch (reason) {
    case LWS_CALLBACK_CLIENT_RECEIVE: on_piece(user, in, size_bytes); break;
    case LWS_CALLBACK_CLIENT_WRITEABLE: return write_one(user) ? 0 : -1;
    case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    case LWS_CALLBACK_CLIENT_CLOSED: on_ended(user); break;
    default: break;
    }
    return 0;
}

static const struct lws_protocols PROTOCOLS[] = {
    {.name = WEB_SOCKET_SUBPROTOCOL, .callback = on_socket, .rx_buffer_size = RECEIVE_BYTES}, {0}};

Browser *browser_open(Address gateway, Page *page, Failure *failure) {
    Browser *browser = NEW(Browser);
    browser->page = page;
    browser->context = web_socket_context(PROTOCOLS);
    if (browser->context) browser->socket = web_socket_dial(browser->context, gateway, browser);
    if (browser->socket) return browser;
    failure_set(failure, "cannot open a WebSocket to %s", address_text(gateway).text);
    browser_close(browser);
    return NULL;
}

void browser_close(Browser *browser) {
    if (!browser) return;
    browser->socket = NULL; /* This end is no news to the page. */
    if (browser->context) lws_context_destroy(browser->context);
    buffer_free(&browser->incoming);
    buffer_free(&browser->outgoing);
    free(browser);
}

/* The regular turns are for the handshake and the timers, which libwebsockets keeps to itself. */
static Micros next_turn_at(const Browser *browser) {
    Micros ack_at = page_next_update(browser->page);
    return MIN(ack_at, browser->served_at + TRANSPORT_POLL_INTERVAL);
}

void browser_watch(const Browser *browser, PollSet *set) {
    if (!browser->socket) return;
    poll_set_add(set, lws_get_socket_fd(browser->socket), true, browser->page->outgoing.count);
    poll_set_wake_by(set, next_turn_at(browser));
}

void browser_serve(Browser *browser, const PollSet *set) {
    Micros now = clock_now();
    if (!browser->socket || (!poll_set_is_ready(set, lws_get_socket_fd(browser->socket)) &&
                             now < next_turn_at(browser)))
        return;
    browser->served_at = now;
    page_update(browser->page, now);
    if (browser->page->outgoing.count) lws_callback_on_writable(browser->socket);
    web_socket_serve(browser->context);
}
