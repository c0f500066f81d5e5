#include "gateway/net/door.h"

#include "gateway/net/http.h"
#include "gateway/rules/origins.h"
#include "support/log.h"

#include <sys/socket.h>
#include <unistd.h>

#define SWEEP_INTERVAL MILLIS(250)

struct Visitor {
    struct lws *wsi;
    ClientIp ip; /* A proxy's, until its request names the browser's. */
    Claim socket;
    bool owes_request;
    Micros deadline;
    size_t index;
};

static Visitor *visitor_of(struct lws *wsi) {
    return lws_get_opaque_user_data(wsi);
}

/* A TLS visitor gets no reason, because the handshake is the cost that the limit is there to save.
 */
static void turn_away(Door *door, int fd, ClientIp ip, Refusal refusal, const char *status) {
    refusals_note(door->refusals, refusal, ip);
    if (!door->speaks_tls) http_refuse_socket(fd, status, refusal_text(refusal));
}

void door_on_accept(Door *door, struct lws_vhost *vhost, int fd, ClientIp ip, Micros now) {
    Claim socket = {0};
    Refusal refusal = proxies_include(&door->options->proxies, ip)
                          ? REFUSAL_NONE
                          : quotas_claim_socket(&door->quotas, ip, &socket, now);
    if (refusal) {
        turn_away(door, fd, ip, refusal, "429 Too Many Requests");
        close(fd);
        return;
    }
    struct lws *wsi = lws_adopt_socket_vhost(vhost, fd); /* Closes it on failure. */
    if (!wsi) {
        claim_release(&socket);
        return;
    }
    Visitor *visitor = NEW(Visitor);
    *visitor = (Visitor){.wsi = wsi,
                         .ip = ip,
                         .socket = socket,
                         .owes_request = true,
                         .deadline = now + door->options->request_timeout,
                         .index = door->visitors.count};
    ARRAY_PUSH(door->visitors, visitor);
    lws_set_opaque_user_data(wsi, visitor);
}

void door_on_request(struct lws *wsi) {
    Visitor *visitor = visitor_of(wsi);
    visitor->owes_request = false;
    visitor->deadline = NEVER;
}

static void look_behind_proxy(Door *door, Visitor *visitor) {
    const Proxies *proxies = &door->options->proxies;
    Header forwarded_for;
    http_read_header(visitor->wsi, WSI_TOKEN_X_FORWARDED_FOR, &forwarded_for);
    if (*forwarded_for.text && !proxies->count && !door->has_hinted_at_proxy) {
        door->has_hinted_at_proxy = true;
        log_warn("ignoring X-Forwarded-For from %s: if that is your proxy, give --trusted-proxy",
                 client_ip_text(visitor->ip).text);
    }
    visitor->ip = proxies_find_client(proxies, visitor->ip, forwarded_for.text);
}

bool door_on_upgrade(Door *door, struct lws *wsi) {
    Visitor *visitor = visitor_of(wsi);
    look_behind_proxy(door, visitor);
    Header origin, host;
    http_read_header(wsi, WSI_TOKEN_ORIGIN, &origin);
    http_read_header(wsi, WSI_TOKEN_HOST, &host);
    if (origins_allow(door->options->allowed_origins, origin.text, host.text)) return true;

    door->refusals->counts[REFUSAL_ORIGIN]++;
    log_info("refused %s: its page is from %.100s, which is neither the host %.100s nor in "
             "--allow-origin",
             client_ip_text(visitor->ip).text, origin.text, host.text);
    http_refuse(wsi, HTTP_STATUS_FORBIDDEN, refusal_text(REFUSAL_ORIGIN));
    return false;
}

void door_on_gone(Door *door, struct lws *wsi) {
    Visitor *visitor = visitor_of(wsi);
    if (!visitor) return;
    lws_set_opaque_user_data(wsi, NULL);
    door->visitors.items[door->visitors.count - 1]->index = visitor->index;
    ARRAY_SWAP_REMOVE(door->visitors, visitor->index);
    claim_release(&visitor->socket);
    free(visitor);
}

ClientIp door_client_ip(struct lws *wsi) {
    return visitor_of(wsi)->ip;
}

void door_cut_off_by(struct lws *wsi, Micros deadline) {
    Visitor *visitor = visitor_of(wsi);
    visitor->deadline = MIN(visitor->deadline, deadline);
}

void door_sweep(Door *door, Micros now) {
    if (now < door->sweep_at) return;
    door->sweep_at = now + SWEEP_INTERVAL;
    for (size_t i = 0; i < door->visitors.count; i++) {
        Visitor *visitor = door->visitors.items[i];
        if (now < visitor->deadline) continue;
        visitor->deadline = NEVER;
        int fd = lws_get_socket_fd(visitor->wsi);
        if (visitor->owes_request)
            turn_away(door, fd, visitor->ip, REFUSAL_SLOW_REQUEST, "408 Request Timeout");
        /* Whatever state libwebsockets is in, it then sees a hang-up and cleans up as usual. */
        shutdown(fd, SHUT_RDWR);
    }
}

void door_free(Door *door) {
    for (size_t i = 0; i < door->visitors.count; i++) free(door->visitors.items[i]);
    free(door->visitors.items);
    quotas_free(&door->quotas);
}
