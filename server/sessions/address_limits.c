#include "server/sessions/sessions.h"

#include "protocol/values/value.h"
#include "support/log.h"

#include <openssl/crypto.h>
#include <string.h>

#define LOGIN_TIMEOUT_DEFAULT SECONDS(600)
#define PROBATION SECONDS(5)
#define LIVELY_SILENCE SECONDS(4) /* A live peer has answered a ping by then. */
#define TEXT_TOO_MANY "Too many connections from your address"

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

static bool is_exempt(const AddressLimits *limits, Ip ip) {
    return ip_is_loopback(ip) && !limits->options.limits_loopback;
}

static bool turn_away(Connection *connection, const char *text) {
    log_info("turned %s away: %s", ip_text(connection->ip).text, text);
    connection_close(connection, CODE_LIMIT, text);
    return false;
}

/* The other connections and the players of one address. */
typedef struct Census {
    size_t admitted, lively, on_probation;
    bool has_suspects; /* One of them may be the newcomer's own, dead connection. */
    Connection *oldest_on_probation;
} Census;

static bool is_at(Ip ip, Ip subscriber) {
    return ip_equal(ip_subscriber(ip), subscriber);
}

static Census take_census(const Connection *newcomer) {
    const Sessions *sessions = newcomer->sessions;
    Ip subscriber = ip_subscriber(newcomer->ip);
    Census census = {0};
    for (size_t i = 0; i < sessions->connections.count; i++) {
        Connection *other = sessions->connections.items[i];
        if (other == newcomer || !other->peer || !other->counted || !is_at(other->ip, subscriber))
            continue;
        const Connection *oldest = census.oldest_on_probation;
        if (other->probation_until && (!oldest || other->probation_until < oldest->probation_until))
            census.oldest_on_probation = other;
        census.on_probation += other->probation_until != 0;
        census.admitted += !other->probation_until;
        census.lively += !other->probation_until && peer_silence(other->peer) < LIVELY_SILENCE;
        /* A gateway that has been restarted comes from another port. */
        census.has_suspects |= peer_is_for_browser(other->peer) &&
                               peer_address(other->peer).port != peer_address(newcomer->peer).port;
    }
    for (size_t i = 0; !census.has_suspects && i < sessions->sim->players.count; i++)
        census.has_suspects = !sessions->sim->players.items[i]->session->transient &&
                              is_at(sessions->sim->players.items[i]->session->ip, subscriber);
    return census;
}

/* Dead connections count until they time out, and whether a newcomer replaces one shows only in its
 * login. So as many again may wait on probation. */
static bool count_in(Connection *connection) {
    const Sessions *sessions = connection->sessions;
    size_t count_max = sessions->limits.options.connections_per_address;
    connection->counted = true;
    if (is_exempt(&sessions->limits, connection->ip)) return true;
    Census census = take_census(connection);
    if (census.admitted < count_max) return true;
    if (!census.has_suspects) return turn_away(connection, TEXT_TOO_MANY);
    if (census.on_probation >= count_max) turn_away(census.oldest_on_probation, TEXT_TOO_MANY);
    connection->probation_until = sessions->clocks->now + PROBATION;
    return true;
}

static bool end_probation(Connection *connection, bool resumes) {
    if (!connection->probation_until) return true;
    connection->probation_until = 0;
    return resumes ||
           take_census(connection).lively <
               connection->sessions->limits.options.connections_per_address ||
           turn_away(connection, TEXT_TOO_MANY);
}

/* Onlookers must not use up the peers that players need. */
static void make_room(Sessions *sessions) {
    Connection *oldest = NULL;
    size_t open = 0, peers_max = MAX(sessions->options.connections_max, TRANSPORT_PEERS_MAX);
    for (size_t i = 0;
         sessions->connections.count + SPARE_PEERS > peers_max && i < sessions->connections.count;
         i++) {
        Connection *connection = sessions->connections.items[i];
        open += connection->peer != NULL;
        if (connection->peer && !connection->player &&
            (!oldest || connection->login_deadline < oldest->login_deadline))
            oldest = connection;
    }
    if (oldest && open + SPARE_PEERS > peers_max) connection_close(oldest, CODE_FULL, TEXT_FULL);
}

/* A gateway's connection is counted once it has said whose it is. */
void address_limits_on_connected(Connection *connection) {
    Sessions *sessions = connection->sessions;
    connection->login_deadline = sessions->clocks->now + sessions->limits.options.login_timeout;
    if (transport_is_exempt(sessions->transport, connection->ip) || count_in(connection))
        make_room(sessions);
}

static bool is_gateway_secret(const AddressLimits *limits, const char *given) {
    const char *secret = limits->options.gateway_secret;
    return secret && strlen(secret) == strlen(given) &&
           !CRYPTO_memcmp(secret, given, strlen(secret));
}

static bool on_forwarded(Connection *connection, Items *items) {
    AddressLimits *limits = &connection->sessions->limits;
    bool is_trusted = is_gateway_secret(limits, take_string(items));
    Ip browser;
    bool is_valid = ip_parse(take_string(items), &browser) && !connection->has_spoken;
    bool is_optional = value_equal(take_value(items), freshet_bool(true));
    if (!is_valid || !is_trusted) {
        if (!is_optional || !limits->has_warned)
            log_warn("%s reports a browser's address without the --gateway-secret",
                     ip_text(connection->ip).text);
        limits->has_warned = true;
        /* A gateway offers the machine's own secret in case the server shares it. */
        if (is_valid && is_optional) return connection->counted || count_in(connection);
        connection_close(connection, CODE_UNTRUSTED,
                         "The server does not accept this gateway's secret");
        return false;
    }
    transport_exempt(connection->sessions->transport, peer_address(connection->peer));
    connection->ip = browser;
    return count_in(connection);
}

static bool take_login(Connection *connection) {
    AddressLimits *limits = &connection->sessions->limits;
    uint64_t halves[2];
    memcpy(halves, ip_subscriber(connection->ip).bytes, sizeof halves);
    Random hash = {limits->bucket_seed ^ halves[0]};
    hash.state = random_next(&hash) ^ halves[1];
    return is_exempt(limits, connection->ip) ||
           rate_limit_take(&limits->logins[random_below(&hash, LOGIN_BUCKETS)],
                           connection->sessions->clocks->now) ||
           turn_away(connection, "Too many logins from your address. Try again in a minute");
}

bool address_limits_on_message(Connection *connection, Message *message) {
    bool admitted = message->type == MESSAGE_FORWARDED
                        ? on_forwarded(connection, &message->items)
                        : connection->counted || count_in(connection);
    connection->has_spoken = true;
    return admitted;
}

bool address_limits_on_login(Connection *connection, bool resumes) {
    return end_probation(connection, resumes) && (resumes || take_login(connection));
}

void address_limits_check(Connection *connection) {
    if (connection->peer && connection->sessions->clocks->now >= connection->probation_until)
        end_probation(connection, false);
    if (!connection->player && connection->sessions->clocks->now >= connection->login_deadline)
        connection_close(connection, CODE_LIMIT, "No login came in time");
}
