#include "gateway/routing/servers.h"

#include "gateway/rules/list.h"
#include "protocol/message.h"
#include "support/log.h"

#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

#define LOOK_UP_INTERVAL SECONDS(2)
#define WATCH_INTERVAL SECONDS(1)

static_assert(SERVERS_MAX <= sizeof(ServerSet) * CHAR_BIT, "a set has a bit for each");

bool servers_open(Servers *servers, const ServerOptions *options, const char *storage_path,
                  Failure *failure) {
    const char *rest = options->fingerprints;
    ListItem fingerprint;
    servers->is_watching = options->count > 1;
    for (size_t i = 0; i < options->count; i++) {
        Server *server = &servers->items[servers->count++];
        list_next(&rest, &fingerprint); /* A lone one stays for all. */
        server->trust = trust_create(
            &(TrustOptions){options->names[i], options->fingerprints ? fingerprint.text : NULL,
                            options->ca_path, storage_path},
            failure);
        server->name = options->names[i];
        if (!server->trust) return false;
        server->is_down = !address_resolve_all(&server->name, &server->addresses, failure);
        if (server->is_down) log_warn("%s; waiting for the name to appear", failure->text);
        server->address = server->addresses.items[0];
    }
    return true;
}

void servers_close(Servers *servers) {
    for (size_t i = 0; i < servers->count; i++) {
        trust_destroy(servers->items[i].trust);
        resolver_release(servers->items[i].resolver);
    }
}

/* The count, if the address in use is not among them. */
static size_t index_in_use(const Server *server) {
    size_t index = 0;
    while (index < server->addresses.count &&
           !address_equal(server->addresses.items[index], server->address))
        index++;
    return index;
}

static void take_addresses(Server *server, const Addresses *addresses) {
    server->addresses = *addresses;
    if (index_in_use(server) < addresses->count) return;
    server->address = addresses->items[0];
    log_info("the server %s is now at %s", server->name.host, address_text(server->address).text);
}

/* A name that does not resolve for a while keeps its last addresses. */
static void update(Server *server, Micros now) {
    Address address;
    if (!server->resolver) {
        if (now - server->looked_up_at < LOOK_UP_INTERVAL) return;
        server->resolver = resolver_start(&server->name);
    }
    Resolution resolution = resolver_check(server->resolver, &address, &(Failure){0});
    if (resolution == RESOLUTION_PENDING) return;
    if (resolution == RESOLUTION_FOUND)
        take_addresses(server, resolver_addresses(server->resolver));
    resolver_release(server->resolver);
    server->resolver = NULL;
    server->looked_up_at = now;
}

static Peer *dial(const Server *server, Transport *transport, Micros now) {
    Peer *peer = transport_connect(transport, server->address, now);
    if (peer) peer_set_trust(peer, server->trust);
    return peer;
}

static void end_watch(Server *server) {
    if (server->watch) peer_abandon(server->watch, true);
    server->watch = NULL;
}

void servers_update(Servers *servers, Transport *transport, Micros now) {
    for (Server *server = servers->items; server < servers->items + servers->count; server++) {
        update(server, now);
        if (server->watch && !address_equal(peer_address(server->watch), server->address))
            end_watch(server);
        if (!servers->is_watching || server->watch || !server->addresses.count ||
            now - server->watched_at < WATCH_INTERVAL)
            continue;
        server->watch = dial(server, transport, now);
        server->watched_at = now;
    }
}

Peer *servers_dial(Servers *servers, Transport *transport, ServerSet *tried, Micros now) {
    Server *best = NULL;
    for (size_t i = 0; i < servers->count; i++) {
        Server *server = &servers->items[i];
        if (*tried >> i & 1 || !server->addresses.count) continue;
        if (!best || (best->is_down && !server->is_down)) best = server;
    }
    if (!best) return NULL;
    *tried |= (ServerSet)(1U << (best - servers->items));
    return dial(best, transport, now);
}

bool is_outage(const char *code) {
    return !strcmp(code, CODE_UNREACHABLE) || !strcmp(code, CODE_LOST) ||
           !strcmp(code, CODE_UNTRUSTED);
}

/* One line for each outage, however many browsers run into it. */
static void observe(Server *server, const TransportEvent *event) {
    bool answers = event->type == TRANSPORT_CONNECTED;
    if (answers && server->is_down) {
        log_info("the server at %s answers again", address_text(server->address).text);
        server->is_down = false;
    } else if (!answers && !server->is_down && is_outage(event->code)) {
        log_warn("%s", event->text);
        server->is_down = true;
        end_watch(server); /* Only a new connection can show that it answers again. */
    }
    if (!answers && is_outage(event->code))
        server->address =
            server->addresses.items[(index_in_use(server) + 1) % server->addresses.count];
}

void servers_observe(Servers *servers, const TransportEvent *event) {
    Address address = peer_address(event->peer);
    for (Server *server = servers->items; server < servers->items + servers->count; server++) {
        bool ends_watch = event->peer == server->watch && event->type == TRANSPORT_CLOSED;
        if (ends_watch) server->watch = NULL;
        if (!address_equal(server->address, address)) continue;
        observe(server, event);
        if (!ends_watch || server->is_down || strcmp(event->code, CODE_STOPPING) != 0) continue;
        log_info("the server at %s has stopped", address_text(address).text);
        server->is_down = true;
    }
}

bool servers_use(const Servers *servers, Address address) {
    for (size_t i = 0; i < servers->count; i++)
        if (address_equal(servers->items[i].address, address)) return true;
    return false;
}

void servers_stop_watching(Servers *servers) {
    servers->is_watching = false;
    for (size_t i = 0; i < servers->count; i++) end_watch(&servers->items[i]);
}

bool servers_are_down(const Servers *servers) {
    for (size_t i = 0; i < servers->count; i++)
        if (!servers->items[i].is_down) return false;
    return true;
}

bool servers_are_found(const Servers *servers) {
    for (size_t i = 0; i < servers->count; i++)
        if (!servers->items[i].addresses.count) return false;
    return true;
}

bool servers_are_local(const Servers *servers) {
    for (size_t i = 0; i < servers->count; i++)
        if (!ip_is_loopback(servers->items[i].address.ip)) return false;
    return true;
}

ServersText servers_text(const Servers *servers) {
    ServersText result = {0};
    for (size_t i = 0, length = 0; i < servers->count; i++)
        length += (size_t)snprintf(result.text + length, sizeof result.text - length, "%s%s:%u",
                                   i ? " or " : "", servers->items[i].name.host,
                                   servers->items[i].name.port);
    return result;
}
