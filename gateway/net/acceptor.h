/* Tracks each TCP connection from its accept to its close, and checks it three times: its address
 * on arrival, its pace whenever it owes a request, and its page's origin if it asks for a
 * WebSocket. The rules themselves are in gateway/rules/. */
#pragma once

#include "gateway/net/tls.h"
#include "gateway/net/tunnel.h"
#include "gateway/rules/proxies.h"
#include "gateway/rules/quotas.h"
#include "support/memory.h"

typedef struct AcceptorOptions {
    const char *allowed_origins;
    Proxies proxies;
    QuotaOptions quota;
    Micros request_timeout;
    bool allow_plaintext;
} AcceptorOptions;

typedef struct TcpClient {
    struct Acceptor *acceptor;
    int tcp_fd;   /* -1 once its tunnel has closed it. */
    int plain_fd; /* The same socket, unless there is TLS. */
    Tunnel *tunnel;
    Ip ip;                 /* A proxy's, until a request for a WebSocket names the browser's. */
    bool is_exposed;       /* What it sends crosses the internet in the clear. */
    char *origin;          /* Of its request for a WebSocket. */
    uint16_t dialled_port; /* By that request's Host. A forwarded port differs from ours. */
    bool owes_first_request;
    unsigned holders; /* The libraries that have the plain socket. */
    Claim socket;
    Micros deadline;
    size_t index;
} TcpClient;

typedef struct Acceptor {
    /* The owner sets these. */
    const AcceptorOptions *options;
    Refusals *refusals;
    const Tls *tls; /* NULL for plain HTTP. */
    uv_loop_t *loop;
    Quotas quotas;

    ARRAY(TcpClient *) clients;
    Micros sweep_at;
    bool has_hinted_at_proxy;
} Acceptor;

/* The headers of a request for a WebSocket. Each is empty when absent. */
typedef struct UpgradeHeaders {
    const char *host, *origin, *forwarded_for;
} UpgradeHeaders;

/* Takes the socket over. NULL if it is turned away; otherwise the caller holds the client. */
TcpClient *acceptor_admit(Acceptor *acceptor, int fd, Ip ip, Micros now);

/* Cuts off those who are past their deadline. */
void acceptor_sweep(Acceptor *acceptor, Micros now);

/* Ending takes two steps, with the loop running in between. */
void acceptor_close(Acceptor *acceptor);
void acceptor_free(Acceptor *acceptor);

void tcp_client_on_request(TcpClient *client); /* It has arrived whole, with its body. */
void tcp_client_await_request(TcpClient *client, Micros now);

/* False if its page may not open a WebSocket. */
bool tcp_client_may_upgrade(TcpClient *client, const UpgradeHeaders *headers);

/* Holds it once more, with a new `plain_fd`, since the first holder closes its own. */
bool tcp_client_hand_over(TcpClient *client);

/* The holder closes, or has closed, the plain socket. */
void tcp_client_release(TcpClient *client);

void tcp_client_cut_off_by(TcpClient *client, Micros deadline);
