#include "gateway/settings.h"

#include "gateway/routing/router.h"
#include "gateway/rules/list.h"
#include "gateway/rules/origins.h"
#include "protocol/bounds.h"
#include "support/address.h"
#include "support/program/admin_http.h"
#include "support/program/flags.h"
#include "support/random.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <string.h>

#define STOCK_POLICY                                                                               \
    "default-src 'self'; connect-src 'self' ws: wss: https:; object-src 'none'; base-uri 'none'; " \
    "form-action 'self'; frame-ancestors 'self'"

/* Engines and bundlers use inline scripts, eval, WebAssembly, blobs and other hosts. */
#define OWN_SITE_POLICY "object-src 'none'; frame-ancestors 'self'"

enum {
    POLICY_BYTES_MAX = 4096
};

/* What needs more work before it can be used. */
typedef struct RawFlags {
    const char *listen, *webtransport, *servers, *proxies;
    double request_timeout_s, linger_s;
} RawFlags;

static void read_flags(int argc, char **argv, Settings *settings, RawFlags *raw) {
    const Flag flags[] = {
        {"listen", "HOST:PORT", "where browsers connect; [::] is IPv6 too (" DEFAULT_ADDRESS ")",
         .text = &raw->listen},
        {"webtransport", "HOST:PORT|none", "where WebTransport listens, on UDP (as --listen)",
         .text = &raw->webtransport},
        {"server", "HOST:PORT", "the game server, on UDP, or a list of zones (" DEFAULT_ADDRESS ")",
         .text = &raw->servers},
        {"server-fingerprint", "SHA256", "accept only the game server with this key, or a list",
         .text = &settings->servers.fingerprints},
        {"server-ca", "FILE|system", "accept only a game server that this CA vouches for",
         .text = &settings->servers.ca_path},
        {"gateway-secret", "TEXT",
         "the server's, for limits and bans by address (this machine's own)",
         .text = &settings->browser.gateway_secret, .secret = true},
        {"web", "DIR", "serve these files, and the stock page's where it lacks one",
         .text = &settings->web},
        {"content-security-policy", "TEXT|none",
         "what pages may load, and who may embed them (with --web: anything, and nobody)",
         .text = &settings->policy},
        {"cert", "FILE", "serve https and wss with this PEM chain; SIGHUP reads it again",
         .text = &settings->certificate_path},
        {"key", "FILE", "the certificate's private key", .text = &settings->key_path},
        {"allow-plaintext", NULL, "take logins from the internet without TLS, secrets and all",
         .on = &settings->acceptor.allow_plaintext},
        {"allow-origin", "LIST", "other sites whose pages may connect, such as https://a.example",
         .text = &settings->acceptor.allowed_origins},
        {"trusted-proxy", "LIST", "addresses or networks whose X-Forwarded-For is believed",
         .text = &raw->proxies},
        {"max-clients", "N", "WebSockets at once (4000)", .count = &settings->browsers_max,
         .min = 1, .max = BROWSERS_MAX},
        {"connections-per-address", "N", "WebSockets from one address (64)",
         .count = &settings->acceptor.quota.browsers_max, .min = 1, .max = BROWSERS_MAX},
        {"limit-loopback", NULL, "apply the limits for an address to loopback too",
         .on = &settings->acceptor.quota.limit_loopback},
        {"max-frame-rate", "N", "frames a second from one WebSocket (1000)",
         .count = &settings->browser.frames_per_second_max, .min = 10, .max = 1000000},
        {"request-timeout", "SECONDS", "for the TLS handshake and the whole request (10)",
         .number = &raw->request_timeout_s, .min = 0.1, .max = 10},
        {"linger", "SECONDS", "how long a closed or reloading tab's player waits (10)",
         .number = &raw->linger_s, .min = 0, .max = 86400},
        {"admin", "HOST:PORT", "serve /metrics and /health here", .address = &settings->admin},
        {"admin-token", "TOKEN", "the bearer token that --admin needs beyond loopback",
         .text = &settings->admin_token, .secret = true},
        {.name = NULL},
    };
    const Usage usage = {
        .program = "freshet-gateway",
        .summary = "Serves the game's page, and connects browsers to a Freshet server.",
        .flags = flags,
    };
    flags_parse(&usage, argc, argv);
}

/* A name that does not resolve is waited for, so one that never could is refused. */
static bool could_resolve(const char *host) {
    if (!host[strspn(host, "0123456789.")]) return inet_aton(host, &(struct in_addr){0});
    for (const char *c = host; *c; c++)
        if (*c == '.' ? c == host || c[1] == '.' : !isalnum((unsigned char)*c) && !strchr("-_", *c))
            return false;
    return true;
}

static void read_servers(const char *list, ServerOptions *servers) {
    Failure failure;
    ListItem item;
    while (list_next(&list, &item)) {
        if (servers->count == SERVERS_MAX) usage_error("--server takes %d at most", SERVERS_MAX);
        HostPort *name = &servers->names[servers->count++];
        if (!host_port_parse(item.text, name, &failure)) usage_error("--server: %s", failure.text);
        if (!could_resolve(name->host))
            usage_error("--server: '%s' is no host name or IPv4 address", name->host);
        if (!name->port) usage_error("--server needs a port other than 0");
    }
    size_t fingerprints = 0;
    for (list = servers->fingerprints; list_next(&list, &item);) fingerprints++;
    if (fingerprints > 1 && fingerprints != servers->count)
        usage_error("--server-fingerprint needs one key for all servers, or one for each");
}

static const char *choose_policy(const Settings *settings) {
    const char *given = settings->policy;
    if (!given) return settings->web ? OWN_SITE_POLICY : STOCK_POLICY;
    if (strlen(given) > POLICY_BYTES_MAX)
        usage_error("--content-security-policy takes %d bytes at most", POLICY_BYTES_MAX);
    for (const char *at = given; *at; at++)
        if (*at < ' ' || *at > '~')
            usage_error("--content-security-policy takes one line of printable ASCII");
    return *given && strcmp(given, "none") != 0 ? given : NULL;
}

/* A proxy passes on only TCP, so behind one the UDP port has to be named. */
static void read_webtransport(Settings *settings, const char *given) {
    Failure failure;
    settings->has_webtransport =
        given ? strcmp(given, "none") != 0 : !settings->acceptor.proxies.count;
    if (given && settings->has_webtransport &&
        !host_port_parse_any(given, &settings->webtransport, &failure))
        usage_error("--webtransport: %s", failure.text);
}

static void check(Settings *settings, const RawFlags *raw) {
    Failure failure;
    if (!host_port_parse_any(raw->listen, &settings->listen, &failure))
        usage_error("--listen: %s", failure.text);
    read_servers(raw->servers, &settings->servers);
    if (!settings->certificate_path != !settings->key_path)
        usage_error("--cert and --key go together");
    const char *secret = settings->browser.gateway_secret;
    if (secret && strlen(secret) < GATEWAY_SECRET_BYTES_MIN)
        usage_error("--gateway-secret needs %d characters at least", GATEWAY_SECRET_BYTES_MIN);
    if (!origins_check(settings->acceptor.allowed_origins, &failure))
        usage_error("--allow-origin: %s", failure.text);
    if (!proxies_parse(raw->proxies, &settings->acceptor.proxies, &failure))
        usage_error("--trusted-proxy: %s", failure.text);
    read_webtransport(settings, raw->webtransport);
    Address admin;
    if (address_resolve_at_once(&settings->admin, &admin) &&
        !admin_http_check(admin, settings->admin_token, &failure))
        usage_error("%s", failure.text);
}

Settings settings_parse(int argc, char **argv) {
    Settings settings = {.browsers_max = 4000,
                         .acceptor.quota.browsers_max = 64,
                         .browser.frames_per_second_max = 1000};
    RawFlags raw = {.listen = DEFAULT_ADDRESS,
                    .servers = DEFAULT_ADDRESS,
                    .request_timeout_s = 10,
                    .linger_s = 10};
    read_flags(argc, argv, &settings, &raw);
    check(&settings, &raw);
    settings.policy = choose_policy(&settings);
    random_secret(&settings.acceptor.quota.key, sizeof settings.acceptor.quota.key);
    settings.acceptor.request_timeout = from_seconds(raw.request_timeout_s);
    settings.browser.linger_ms = (uint32_t)(raw.linger_s * 1000);
    return settings;
}
