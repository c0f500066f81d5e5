/* Who gets in. Each TCP connection is a visitor, from its accept to its close, and is checked three
 * times: its address on arrival, its pace whenever it owes a request, and its page's origin if it
 * asks for a WebSocket. The rules themselves are in gateway/rules/. */
#pragma once

#include "gateway/net/tls.h"
#include "gateway/net/tunnel.h"
#include "gateway/rules/proxies.h"
#include "gateway/rules/quotas.h"
#include "support/memory.h"

typedef struct DoorOptions {
    const char *allowed_origins;
    Proxies proxies;
    QuotaOptions quota;
    Micros request_timeout;
    bool allow_plaintext;
} DoorOptions;

typedef struct Visitor {
    struct Door *door;
    int tcp_fd;   /* -1 once its tunnel has closed it. */
    int plain_fd; /* The same socket, unless there is TLS. */
    Tunnel *tunnel;
    ClientIp ip;     /* A proxy's, until a request for a WebSocket names the browser's. */
    bool is_exposed; /* What it sends crosses the internet in the clear. */
    bool owes_first_request;
    unsigned holders; /* The libraries that have the plain socket. */
    Claim socket;
    Micros deadline;
    size_t index;
} Visitor;

typedef struct Door {
    /* The owner sets these. */
    const DoorOptions *options;
    Refusals *refusals;
    const Tls *tls; /* NULL for plain HTTP. */
    uv_loop_t *loop;
    Quotas quotas;

    ARRAY(Visitor *) visitors;
    Micros sweep_at;
    bool has_hinted_at_proxy;
} Door;

/* The headers of a request for a WebSocket. Each is empty when absent. */
typedef struct UpgradeHeaders {
    const char *host, *origin, *forwarded_for;
} UpgradeHeaders;

/* Takes the socket over. NULL if it is turned away; otherwise the caller holds the visitor. */
Visitor *door_admit(Door *door, int fd, ClientIp ip, Micros now);

/* Cuts off those who are past their deadline. */
void door_sweep(Door *door, Micros now);

/* Ending takes two steps, with the loop running in between. */
void door_close(Door *door);
void door_free(Door *door);

void visitor_on_request(Visitor *visitor); /* It has arrived whole, with its body. */
void visitor_await_request(Visitor *visitor, Micros now);

/* False if its page may not open a WebSocket. */
bool visitor_may_upgrade(Visitor *visitor, const UpgradeHeaders *headers);

/* Holds it once more, with a new `plain_fd`, since the first holder closes its own. */
bool visitor_hand_over(Visitor *visitor);

/* The holder closes, or has closed, the plain socket. */
void visitor_release(Visitor *visitor);

void visitor_cut_off_by(Visitor *visitor, Micros deadline);

/* Whether TCP itself has had no answer for this long, though it waits for one. */
bool visitor_is_unreachable(const Visitor *visitor, Micros silence);
