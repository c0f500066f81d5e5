#include "gateway/net/acceptor.h"

#include "gateway/rules/origins.h"
#include "support/address.h"
#include "support/log.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SWEEP_INTERVAL MILLIS(250)
#define LATER_REQUEST_EXTRA SECONDS(2)
#define FLUSH_TIMEOUT SECONDS(30) /* For a tunnel to pass on the last that it was given. */

enum {
    REFUSAL_BYTES_MAX = 1024,
    HTTP_PORT = 80,
    HTTPS_PORT = 443
};

/* It tries once, and does not wait. A TLS client gets no reason, because the handshake is the cost
 * that the limit is there to save. */
static void refuse(Acceptor *acceptor, int fd, Ip ip, Refusal refusal, const char *status) {
    refusals_note(acceptor->refusals, refusal, ip);
    if (acceptor->tls) return;
    char text[REFUSAL_BYTES_MAX];
    /* To close with a request unread would reset the connection, and lose the answer. */
    recv(fd, text, sizeof text, MSG_DONTWAIT);
    int length = snprintf(text, sizeof text,
                          "HTTP/1.1 %s\r\nconnection: close\r\ncontent-type: text/plain\r\n"
                          "content-length: %zu\r\n\r\n%s",
                          status, strlen(REFUSALS[refusal].text), REFUSALS[refusal].text);
    send(fd, text, (size_t)length, MSG_DONTWAIT);
}

static void forget(TcpClient *client) {
    Acceptor *acceptor = client->acceptor;
    acceptor->clients.items[acceptor->clients.count - 1]->index = client->index;
    ARRAY_SWAP_REMOVE(acceptor->clients, client->index);
    claim_release(&client->socket);
    free(client->origin);
    free(client);
}

static void on_tunnel_closed(void *owner) {
    TcpClient *client = owner;
    client->tunnel = NULL;
    client->tcp_fd = -1;
    if (!client->holders) forget(client);
}

static bool open_tunnel(TcpClient *client) {
    const Acceptor *acceptor = client->acceptor;
    const TunnelOptions options = {.loop = acceptor->loop,
                                   .context = acceptor->tls->context,
                                   .tcp_fd = client->tcp_fd,
                                   .on_closed = on_tunnel_closed,
                                   .owner = client};
    client->tunnel = tunnel_open(&options, &client->plain_fd);
    return client->tunnel;
}

TcpClient *acceptor_admit(Acceptor *acceptor, int fd, Ip ip, Micros now) {
    Claim socket = {0};
    Refusal refusal = proxies_include(&acceptor->options->proxies, ip)
                          ? REFUSAL_NONE
                          : quotas_claim_socket(&acceptor->quotas, ip, &socket, now);
    if (refusal) {
        refuse(acceptor, fd, ip, refusal, "429 Too Many Requests");
        close(fd);
        return NULL;
    }
    TcpClient *client = NEW(TcpClient);
    *client = (TcpClient){.acceptor = acceptor,
                          .tcp_fd = fd,
                          .plain_fd = fd,
                          .ip = ip,
                          .owes_first_request = true,
                          .holders = 1,
                          .socket = socket,
                          .deadline = now + acceptor->options->request_timeout,
                          .index = acceptor->clients.count};
    ARRAY_PUSH(acceptor->clients, client);
    if (!acceptor->tls || open_tunnel(client)) return client;
    close(fd);
    forget(client);
    return NULL;
}

void tcp_client_on_request(TcpClient *client) {
    client->owes_first_request = false;
    client->deadline = NEVER;
}

void tcp_client_await_request(TcpClient *client, Micros now) {
    tcp_client_cut_off_by(client,
                          now + client->acceptor->options->request_timeout + LATER_REQUEST_EXTRA);
}

static bool is_exposed(const TcpClient *client) {
    const Acceptor *acceptor = client->acceptor;
    if (acceptor->tls || acceptor->options->allow_plaintext ||
        proxies_include(&acceptor->options->proxies, client->ip))
        return false;
    SocketAddress own = {.size_bytes = sizeof own.v6};
    getsockname(client->tcp_fd, &own.any, &own.size_bytes);
    return !ip_is_nearby(client->ip, address_from_socket(&own).ip);
}

static Ip look_behind_proxy(const TcpClient *client, const char *forwarded_for) {
    Acceptor *acceptor = client->acceptor;
    const Proxies *proxies = &acceptor->options->proxies;
    Ip browser = proxies_find_client(proxies, client->ip, forwarded_for);
    if (!*forwarded_for || acceptor->has_hinted_at_proxy || !ip_equal(browser, client->ip))
        return browser;
    if (!proxies->count) {
        acceptor->has_hinted_at_proxy = true;
        log_warn("ignoring X-Forwarded-For from %s: if that is your proxy, give --trusted-proxy",
                 ip_text(client->ip).text);
    } else if (proxies_include(proxies, browser) && !strstr(forwarded_for, ip_text(browser).text)) {
        acceptor->has_hinted_at_proxy = true;
        log_warn("the X-Forwarded-For of the proxy %s does not end in an address: %.100s",
                 ip_text(client->ip).text, forwarded_for);
    }
    return browser;
}

static uint16_t port_in_host(const char *host, bool is_https) {
    const char *colon = strrchr(host, ':');
    if (colon && !strchr(colon, ']')) return (uint16_t)strtoul(colon + 1, NULL, 10);
    return is_https ? HTTPS_PORT : HTTP_PORT;
}

bool tcp_client_may_upgrade(TcpClient *client, const UpgradeHeaders *headers) {
    Acceptor *acceptor = client->acceptor;
    Ip browser = look_behind_proxy(client, headers->forwarded_for);
    if (origins_allow(acceptor->options->allowed_origins, headers->origin, headers->host)) {
        client->is_exposed = is_exposed(client);
        client->ip = browser;
        free(client->origin);
        client->origin = copy_string(headers->origin);
        client->dialled_port = port_in_host(headers->host, acceptor->tls);
        return true;
    }
    acceptor->refusals->counts[REFUSAL_ORIGIN]++;
    log_info("refused %s: its page is from %.100s, which is neither the host %.100s nor in "
             "--allow-origin",
             ip_text(browser).text, headers->origin, headers->host);
    return false;
}

bool tcp_client_hand_over(TcpClient *client) {
    int fd = fcntl(client->plain_fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0) return false;
    if (!client->acceptor->tls) client->tcp_fd = fd;
    client->plain_fd = fd;
    client->holders++;
    return true;
}

void tcp_client_release(TcpClient *client) {
    if (--client->holders) return;
    if (client->tunnel)
        tcp_client_cut_off_by(client, clock_now() + FLUSH_TIMEOUT);
    else
        forget(client);
}

void tcp_client_cut_off_by(TcpClient *client, Micros deadline) {
    client->deadline = MIN(client->deadline, deadline);
}

void acceptor_sweep(Acceptor *acceptor, Micros now) {
    if (now < acceptor->sweep_at) return;
    acceptor->sweep_at = now + SWEEP_INTERVAL;
    for (size_t i = 0; i < acceptor->clients.count; i++) {
        TcpClient *client = acceptor->clients.items[i];
        if (now < client->deadline || client->tcp_fd < 0) continue;
        client->deadline = NEVER;
        if (client->owes_first_request)
            refuse(acceptor, client->tcp_fd, client->ip, REFUSAL_SLOW_REQUEST,
                   "408 Request Timeout");
        /* Whatever state its holder is in, it then sees a hang-up and cleans up as usual. */
        shutdown(client->tcp_fd, SHUT_RDWR);
    }
}

void acceptor_close(Acceptor *acceptor) {
    /* Backwards, because closing may remove the client. */
    for (size_t i = acceptor->clients.count; i-- > 0;)
        if (acceptor->clients.items[i]->tunnel) tunnel_close(acceptor->clients.items[i]->tunnel);
}

void acceptor_free(Acceptor *acceptor) {
    for (size_t i = 0; i < acceptor->clients.count; i++) {
        free(acceptor->clients.items[i]->origin);
        free(acceptor->clients.items[i]);
    }
    free(acceptor->clients.items);
    quotas_free(&acceptor->quotas);
}
