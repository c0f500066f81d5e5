/* Who gets in. Each TCP connection is a visitor, from its accept to its close, and is checked three
 * times: its address on arrival, its pace until it has made a request, and its page's origin if it
 * asks for a WebSocket. The rules themselves are in gateway/rules/. */
#pragma once

#include "gateway/rules/proxies.h"
#include "gateway/rules/quotas.h"
#include "support/memory.h"

struct lws;
struct lws_vhost;

typedef struct Visitor Visitor;

typedef struct DoorOptions {
    const char *allowed_origins;
    Proxies proxies;
    QuotaOptions quota;
    Micros request_timeout;
} DoorOptions;

typedef struct Door {
    const DoorOptions *options;
    Refusals *refusals;
    bool speaks_tls;
    Quotas quotas;
    ARRAY(Visitor *) visitors;
    Micros sweep_at;
    bool has_hinted_at_proxy;
} Door;

/* Takes the socket over. */
void door_on_accept(Door *door, struct lws_vhost *vhost, int fd, ClientIp ip, Micros now);
void door_on_request(struct lws *wsi);

/* False if the WebSocket is refused; the visitor has then been told why. */
bool door_on_upgrade(Door *door, struct lws *wsi);
void door_on_gone(Door *door, struct lws *wsi);

ClientIp door_client_ip(struct lws *wsi);
void door_cut_off_by(struct lws *wsi, Micros deadline);

/* Cuts off those who are past their deadline. */
void door_sweep(Door *door, Micros now);
void door_free(Door *door);
