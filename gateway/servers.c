#include "gateway/servers.h"

#include "gateway/rules/list.h"
#include "protocol/message.h"
#include "support/log.h"

#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

static_assert(SERVERS_MAX <= sizeof(ServerSet) * CHAR_BIT, "a set has a bit for each");

bool servers_open(Servers *servers, const ServerOptions *options, const char *storage_path,
                  Failure *failure) {
    const char *rest = options->fingerprints;
    ListItem fingerprint;
    for (size_t i = 0; i < options->count; i++) {
        Server *server = &servers->items[servers->count++];
        list_next(&rest, &fingerprint); /* A lone one stays for all. */
        server->trust = trust_create(
            &(TrustOptions){options->names[i], options->fingerprints ? fingerprint.text : NULL,
                            options->ca_path, storage_path},
            failure);
        if (!server->trust || !address_resolve(&options->names[i], &server->address, failure))
            return false;
    }
    return true;
}

void servers_close(Servers *servers) {
    for (size_t i = 0; i < servers->count; i++) trust_destroy(servers->items[i].trust);
}

static Peer *dial(const Server *server, Transport *transport, Micros now) {
    Peer *peer = transport_connect(transport, server->address, now);
    if (peer) peer_set_trust(peer, server->trust);
    return peer;
}

Peer *servers_dial(Servers *servers, Transport *transport, ServerSet *tried, Micros now) {
    Server *best = NULL;
    for (size_t i = 0; i < servers->count; i++) {
        Server *server = &servers->items[i];
        if (!(*tried >> i & 1) && (!best || (best->is_down && !server->is_down))) best = server;
    }
    if (!best) return NULL;
    Peer *peer = dial(best, transport, now);
    for (Server *other = servers->items; other < servers->items + servers->count; other++)
        if (!*tried && other != best && other->is_down && !other->probe)
            other->probe = dial(other, transport, now);
    *tried |= (ServerSet)(1U << (best - servers->items));
    return peer;
}

bool is_outage(const char *code) {
    return !strcmp(code, CODE_UNREACHABLE) || !strcmp(code, CODE_LOST) ||
           !strcmp(code, CODE_UNTRUSTED);
}

/* One line for each outage, however many browsers run into it. */
static void observe(Server *server, const TransportEvent *event) {
    bool answers = event->type == TRANSPORT_CONNECTED;
    if (event->peer == server->probe) {
        if (answers) peer_close(server->probe, NULL, NULL);
        server->probe = NULL;
    }
    if (answers && server->is_down) {
        log_info("the server at %s answers again", address_text(server->address).text);
        server->is_down = false;
    } else if (!answers && !server->is_down && is_outage(event->code)) {
        log_warn("%s", event->text);
        server->is_down = true;
    }
}

void servers_observe(Servers *servers, const TransportEvent *event) {
    Address address = peer_address(event->peer);
    for (Server *server = servers->items; server < servers->items + servers->count; server++)
        if (server->address.ip == address.ip && server->address.port == address.port)
            observe(server, event);
}

void servers_stop_probing(Servers *servers) {
    for (size_t i = 0; i < servers->count; i++) {
        if (servers->items[i].probe) peer_abandon(servers->items[i].probe, false);
        servers->items[i].probe = NULL;
    }
}

bool servers_are_down(const Servers *servers) {
    for (size_t i = 0; i < servers->count; i++)
        if (!servers->items[i].is_down) return false;
    return true;
}

ServersText servers_text(const Servers *servers) {
    ServersText result = {0};
    for (size_t i = 0, length = 0; i < servers->count; i++)
        length += (size_t)snprintf(result.text + length, sizeof result.text - length, "%s%s",
                                   i ? " or " : "", address_text(servers->items[i].address).text);
    return result;
}
