#include "server/host/host.h"

#include "support/log.h"

#include <openssl/crypto.h>
#include <string.h>

#define LOGIN_TIMEOUT_DEFAULT SECONDS(600)

enum {
    CONNECTIONS_PER_ADDRESS_DEFAULT = 64,
    LOGINS_PER_MINUTE_DEFAULT = 120,
    SPARE_PEERS = 32, /* Kept free, so that one more player can always be told something. */
};

void address_limits_start(AddressLimits *limits, const AddressLimitOptions *options,
                          uint64_t seed) {
    AddressLimitOptions *own = &limits->options;
    *own = *options;
    if (!own->connections_per_address)
        own->connections_per_address = CONNECTIONS_PER_ADDRESS_DEFAULT;
    if (!own->logins_per_minute) own->logins_per_minute = LOGINS_PER_MINUTE_DEFAULT;
    if (!own->login_timeout) own->login_timeout = LOGIN_TIMEOUT_DEFAULT;
    limits->bucket_seed = seed;
    for (size_t i = 0; i < LOGIN_BUCKETS; i++)
        limits->logins[i] = rate_limit_per_minute(own->logins_per_minute);
}

static bool is_exempt(const AddressLimits *limits, ClientIp ip) {
    return client_ip_is_loopback(ip) && !limits->options.limits_loopback;
}

bool address_limits_is_gateway(const AddressLimits *limits, ClientIp ip) {
    for (size_t i = 0; i < MIN(limits->gateways_seen, GATEWAYS_MAX); i++)
        if (client_ip_equal(limits->gateways[i], ip)) return true;
    return false;
}

static bool turn_away(Connection *connection, const char *text) {
    log_info("turned %s away: %s", client_ip_text(connection->ip).text, text);
    connection_close(connection, CODE_LIMIT, text);
    return false;
}

static bool count_in(Connection *connection) {
    const Host *host = connection->host;
    connection->counted = true;
    if (is_exempt(&host->limits, connection->ip)) return true;
    ClientIp subscriber = client_ip_subscriber(connection->ip);
    size_t count = 0;
    for (size_t i = 0; i < host->connections.count; i++) {
        const Connection *other = host->connections.items[i];
        count += other->peer && other->counted &&
                 client_ip_equal(client_ip_subscriber(other->ip), subscriber);
    }
    return count <= host->limits.options.connections_per_address ||
           turn_away(connection, "Too many connections from your address");
}

/* Onlookers must not use up the peers that players need. */
static void make_room(Host *host) {
    Connection *oldest = NULL;
    size_t open = 0;
    for (size_t i = 0;
         host->connections.count + SPARE_PEERS > TRANSPORT_PEERS_MAX && i < host->connections.count;
         i++) {
        Connection *connection = host->connections.items[i];
        open += connection->peer != NULL;
        if (connection->peer && !connection->player &&
            (!oldest || connection->login_deadline < oldest->login_deadline))
            oldest = connection;
    }
    if (oldest && open + SPARE_PEERS > TRANSPORT_PEERS_MAX)
        connection_close(oldest, CODE_FULL, TEXT_FULL);
}

/* A gateway's connection is counted once it has said whose it is. */
void address_limits_on_connected(Connection *connection) {
    Host *host = connection->host;
    connection->login_deadline = host->now + host->limits.options.login_timeout;
    if (address_limits_is_gateway(&host->limits, connection->ip) || count_in(connection))
        make_room(host);
}

static bool is_gateway_secret(const AddressLimits *limits, const char *given) {
    const char *secret = limits->options.gateway_secret;
    return secret && strlen(secret) == strlen(given) &&
           !CRYPTO_memcmp(secret, given, strlen(secret));
}

static bool on_forwarded(Connection *connection, Items *items) {
    AddressLimits *limits = &connection->host->limits;
    const char *secret = take_string(items);
    ClientIp browser;
    if (connection->has_spoken || !is_gateway_secret(limits, secret) ||
        !client_ip_parse(take_string(items), &browser)) {
        log_warn("%s reports a browser's address without the --gateway-secret",
                 client_ip_text(connection->ip).text);
        connection_close(connection, CODE_UNTRUSTED,
                         "The server does not accept this gateway's secret");
        return false;
    }
    if (!address_limits_is_gateway(limits, connection->ip)) {
        limits->gateways[limits->gateways_seen++ % GATEWAYS_MAX] = connection->ip;
        transport_exempt(connection->host->transport, peer_address(connection->peer));
    }
    connection->ip = browser;
    return count_in(connection);
}

static bool take_login(Connection *connection) {
    AddressLimits *limits = &connection->host->limits;
    uint64_t halves[2];
    memcpy(halves, client_ip_subscriber(connection->ip).bytes, sizeof halves);
    Random hash = {limits->bucket_seed ^ halves[0]};
    hash.state = random_next(&hash) ^ halves[1];
    return is_exempt(limits, connection->ip) ||
           rate_limit_take(&limits->logins[random_below(&hash, LOGIN_BUCKETS)],
                           connection->host->now) ||
           turn_away(connection, "Too many logins from your address. Try again in a minute");
}

bool address_limits_on_message(Connection *connection, Message *message) {
    bool admitted = message->type == MESSAGE_FORWARDED
                        ? on_forwarded(connection, &message->items)
                        : connection->counted || count_in(connection);
    connection->has_spoken = true;
    return admitted &&
           (message->type != MESSAGE_LOGIN || connection->player || take_login(connection));
}

void address_limits_check(Connection *connection) {
    if (!connection->player && connection->host->now >= connection->login_deadline)
        connection_close(connection, CODE_LIMIT, "No login came in time");
}
