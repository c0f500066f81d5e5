#include "bench/realtime/browser.h"

struct Browser {
    Page *page;
    WebContext *context;
    WebSocket socket;
    Micros served_at;
};

static void on_frame(void *page, Buffer *frame) {
    page_receive(page, buffer_bytes(frame), clock_now());
}

static void on_end(void *page) {
    const PageOptions *options = &((Page *)page)->options;
    options->on_event(options->data, &(FreshetEvent){.type = FRESHET_EVENT_CLOSED}, clock_now());
}

Browser *browser_open(Address gateway, Page *page, Failure *failure) {
    WebContext *context = web_context_create(failure);
    if (!context) return NULL;
    Browser *browser = NEW(Browser);
    *browser = (Browser){page, context, .socket = {page, on_frame, .outgoing = &page->outgoing}};
    if (web_socket_dial(&browser->socket, context, gateway)) {
        browser->socket.on_end = on_end;
        return browser;
    }
    failure_set(failure, "cannot open a WebSocket to %s", address_text(gateway).text);
    browser_close(browser);
    return NULL;
}

void browser_close(Browser *browser) {
    if (!browser) return;
    browser->socket.on_end = NULL; /* The page is not told of an end that its owner asked for. */
    web_context_destroy(browser->context);
    free(browser);
}

/* The regular turns are for the handshake and the timers, which libwebsockets keeps to itself. */
static Micros next_turn_at(const Browser *browser) {
    Micros ack_at = page_next_update(browser->page);
    return MIN(ack_at, browser->served_at + TRANSPORT_POLL_INTERVAL);
}

void browser_watch(const Browser *browser, PollSet *set) {
    if (!browser->socket.open) return;
    poll_set_add(set, browser->socket.fd, true, browser->page->outgoing.count);
    poll_set_wake_by(set, next_turn_at(browser));
}

void browser_serve(Browser *browser, const PollSet *set) {
    Micros now = clock_now();
    if (!browser->socket.open ||
        (!poll_set_is_ready(set, browser->socket.fd) && now < next_turn_at(browser)))
        return;
    browser->served_at = now;
    page_update(browser->page, now);
    web_socket_flush(&browser->socket);
    web_context_serve(browser->context);
}
