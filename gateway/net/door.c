#include "gateway/net/door.h"

#include "gateway/net/endpoint.h"
#include "gateway/rules/origins.h"
#include "support/log.h"

#include <fcntl.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define SWEEP_INTERVAL MILLIS(250)
#define LATER_REQUEST_EXTRA SECONDS(2)
#define FLUSH_TIMEOUT SECONDS(30) /* For a tunnel to pass on the last that it was given. */

enum {
    REFUSAL_BYTES_MAX = 1024
};

/* It tries once, and does not wait. A TLS visitor gets no reason, because the handshake is the cost
 * that the limit is there to save. */
static void turn_away(Door *door, int fd, ClientIp ip, Refusal refusal, const char *status) {
    refusals_note(door->refusals, refusal, ip);
    if (door->tls) return;
    char text[REFUSAL_BYTES_MAX];
    /* To close with a request unread would reset the connection, and lose the answer. */
    recv(fd, text, sizeof text, MSG_DONTWAIT);
    int length = snprintf(text, sizeof text,
                          "HTTP/1.1 %s\r\nconnection: close\r\ncontent-type: text/plain\r\n"
                          "content-length: %zu\r\n\r\n%s",
                          status, strlen(refusal_text(refusal)), refusal_text(refusal));
    send(fd, text, (size_t)length, MSG_DONTWAIT);
}

static void forget(Visitor *visitor) {
    Door *door = visitor->door;
    door->visitors.items[door->visitors.count - 1]->index = visitor->index;
    ARRAY_SWAP_REMOVE(door->visitors, visitor->index);
    claim_release(&visitor->socket);
    free(visitor);
}

static void on_tunnel_closed(void *owner) {
    Visitor *visitor = owner;
    visitor->tunnel = NULL;
    visitor->tcp_fd = -1;
    if (!visitor->holders) forget(visitor);
}

static bool open_tunnel(Visitor *visitor) {
    const Door *door = visitor->door;
    const TunnelOptions options = {.loop = door->loop,
                                   .context = door->tls->context,
                                   .tcp_fd = visitor->tcp_fd,
                                   .on_closed = on_tunnel_closed,
                                   .owner = visitor};
    visitor->tunnel = tunnel_open(&options, &visitor->plain_fd);
    return visitor->tunnel;
}

Visitor *door_admit(Door *door, int fd, ClientIp ip, Micros now) {
    Claim socket = {0};
    Refusal refusal = proxies_include(&door->options->proxies, ip)
                          ? REFUSAL_NONE
                          : quotas_claim_socket(&door->quotas, ip, &socket, now);
    if (refusal) {
        turn_away(door, fd, ip, refusal, "429 Too Many Requests");
        close(fd);
        return NULL;
    }
    Visitor *visitor = NEW(Visitor);
    *visitor = (Visitor){.door = door,
                         .tcp_fd = fd,
                         .plain_fd = fd,
                         .ip = ip,
                         .owes_first_request = true,
                         .holders = 1,
                         .socket = socket,
                         .deadline = now + door->options->request_timeout,
                         .index = door->visitors.count};
    ARRAY_PUSH(door->visitors, visitor);
    if (!door->tls || open_tunnel(visitor)) return visitor;
    close(fd);
    forget(visitor);
    return NULL;
}

void visitor_on_request(Visitor *visitor) {
    visitor->owes_first_request = false;
    visitor->deadline = NEVER;
}

void visitor_await_request(Visitor *visitor, Micros now) {
    visitor_cut_off_by(visitor,
                       now + visitor->door->options->request_timeout + LATER_REQUEST_EXTRA);
}

static bool is_exposed(const Visitor *visitor) {
    const Door *door = visitor->door;
    if (door->tls || door->options->allow_plaintext ||
        proxies_include(&door->options->proxies, visitor->ip))
        return false;
    SocketAddress own = {.size_bytes = sizeof own.v6};
    getsockname(visitor->tcp_fd, &own.any, &own.size_bytes);
    return !client_ip_is_nearby(visitor->ip, endpoint_from_socket(&own).ip);
}

static ClientIp look_behind_proxy(const Visitor *visitor, const char *forwarded_for) {
    Door *door = visitor->door;
    const Proxies *proxies = &door->options->proxies;
    ClientIp browser = proxies_find_client(proxies, visitor->ip, forwarded_for);
    if (!*forwarded_for || door->has_hinted_at_proxy || !client_ip_equal(browser, visitor->ip))
        return browser;
    if (!proxies->count) {
        door->has_hinted_at_proxy = true;
        log_warn("ignoring X-Forwarded-For from %s: if that is your proxy, give --trusted-proxy",
                 client_ip_text(visitor->ip).text);
    } else if (proxies_include(proxies, browser) &&
               !strstr(forwarded_for, client_ip_text(browser).text)) {
        door->has_hinted_at_proxy = true;
        log_warn("the X-Forwarded-For of the proxy %s does not end in an address: %.100s",
                 client_ip_text(visitor->ip).text, forwarded_for);
    }
    return browser;
}

bool visitor_may_upgrade(Visitor *visitor, const UpgradeHeaders *headers) {
    Door *door = visitor->door;
    ClientIp browser = look_behind_proxy(visitor, headers->forwarded_for);
    if (origins_allow(door->options->allowed_origins, headers->origin, headers->host)) {
        visitor->is_exposed = is_exposed(visitor);
        visitor->ip = browser;
        return true;
    }
    door->refusals->counts[REFUSAL_ORIGIN]++;
    log_info("refused %s: its page is from %.100s, which is neither the host %.100s nor in "
             "--allow-origin",
             client_ip_text(browser).text, headers->origin, headers->host);
    return false;
}

bool visitor_hand_over(Visitor *visitor) {
    int fd = fcntl(visitor->plain_fd, F_DUPFD_CLOEXEC, 0);
    if (fd < 0) return false;
    if (!visitor->door->tls) visitor->tcp_fd = fd;
    visitor->plain_fd = fd;
    visitor->holders++;
    return true;
}

void visitor_release(Visitor *visitor) {
    if (--visitor->holders) return;
    if (visitor->tunnel)
        visitor_cut_off_by(visitor, clock_now() + FLUSH_TIMEOUT);
    else
        forget(visitor);
}

void visitor_cut_off_by(Visitor *visitor, Micros deadline) {
    visitor->deadline = MIN(visitor->deadline, deadline);
}

bool visitor_is_unreachable(const Visitor *visitor, Micros silence) {
    struct tcp_info tcp = {0};
    getsockopt(visitor->tcp_fd, IPPROTO_TCP, TCP_INFO, &tcp, &(socklen_t){sizeof tcp});
    return tcp.tcpi_retransmits && MILLIS(tcp.tcpi_last_ack_recv) >= silence;
}

void door_sweep(Door *door, Micros now) {
    if (now < door->sweep_at) return;
    door->sweep_at = now + SWEEP_INTERVAL;
    for (size_t i = 0; i < door->visitors.count; i++) {
        Visitor *visitor = door->visitors.items[i];
        if (now < visitor->deadline || visitor->tcp_fd < 0) continue;
        visitor->deadline = NEVER;
        if (visitor->owes_first_request)
            turn_away(door, visitor->tcp_fd, visitor->ip, REFUSAL_SLOW_REQUEST,
                      "408 Request Timeout");
        /* Whatever state its holder is in, it then sees a hang-up and cleans up as usual. */
        shutdown(visitor->tcp_fd, SHUT_RDWR);
    }
}

void door_close(Door *door) {
    /* Backwards, because closing may remove the visitor. */
    for (size_t i = door->visitors.count; i-- > 0;)
        if (door->visitors.items[i]->tunnel) tunnel_close(door->visitors.items[i]->tunnel);
}

void door_free(Door *door) {
    for (size_t i = 0; i < door->visitors.count; i++) free(door->visitors.items[i]);
    free(door->visitors.items);
    quotas_free(&door->quotas);
}
