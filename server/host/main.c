/* freshet_main: the stock flags, and the loop that gives the host its clock. */
#include "server/host/host.h"

#include "server/admin/admin.h"
#include "server/cluster/cluster.h"
#include "support/files.h"
#include "support/flags.h"
#include "support/gateway_secret.h"
#include "support/log.h"
#include "support/signals.h"

#include <poll.h>
#include <string.h>

#define GOODBYE_TIMEOUT SECONDS(2)

enum {
    GAME_FLAGS_MAX = 96,
    CONNECTIONS_PER_NAP_MS = 50,
    NAP_MS_MAX = 4 /* What 4,000 players send in this time fits the smallest socket buffer. */
};

typedef struct Settings {
    HostPort listen;
    int64_t players_max, world_size, view_radius, view_entities_max, sends_per_second, seed;
    double grace_seconds;
    const char *spawn;
    AdminSettings admin;
    ClusterSettings cluster;
    const char *data_path;
    TokenOptions tokens;
    int64_t client_rate_max, connections_per_address, logins_per_minute;
    double login_timeout_seconds;
    const char *certificate, *key, *gateway_secret;
    bool allow_plaintext, limit_loopback;
} Settings;

static void add_stock_flags(Flags *flags, Settings *settings) {
    const Flag stock[] = {
        {"listen", "HOST:PORT", "the UDP address; port 0 picks one (" DEFAULT_ADDRESS ")",
         .address = &settings->listen},
        {"max-clients", "N", "players at once (4000)", .integer = &settings->players_max, .min = 1,
         .max = TRANSPORT_PEERS_MAX - 1},
        {"world-size", "N", "a world's side, in units (the game's, or 8192)",
         .integer = &settings->world_size, .min = 1, .max = WORLD_UNITS_MAX},
        {"view-radius", "N", "how far players see (the game's, or 2400)",
         .integer = &settings->view_radius, .min = 1, .max = 2 * WORLD_UNITS_MAX},
        {"view-entities", "N", "entities in one view, nearest first (2048)",
         .integer = &settings->view_entities_max, .min = 1, .max = SLOTS_MAX / 2.0},
        {"spawn", "X,Y|random", "where players start (the game's, or 100,100)",
         .text = &settings->spawn},
        {"send-rate", "HZ", "send chances a second; a divisor of 60 (20)",
         .integer = &settings->sends_per_second, .min = 1, .max = TICKS_PER_SECOND},
        {"grace", "SECONDS", "how long a lost player can resume (40)",
         .number = &settings->grace_seconds, .min = 0, .max = 86400},
        {"data", "DIR", "the folder for accounts, bans and saves (nothing is stored)",
         .text = &settings->data_path},
        {"jwt-key", "FILE", "the shared key, or the public key in PEM, for login tokens",
         .text = &settings->tokens.key_path},
        {"jwt-algorithm", "NAME", "the only one that tokens may use, such as ES256 (HS256)",
         .text = &settings->tokens.algorithm},
        {"jwt-audience", "TEXT", "what a token's aud must be (the game's id)",
         .text = &settings->tokens.audience},
        {"require-token", NULL, "admit no guests and no watchers",
         .on = &settings->tokens.required},
        {"cert", "FILE", "a PEM certificate chain, read again on SIGHUP (one of its own)",
         .text = &settings->certificate},
        {"key", "FILE", "its private key (in the same file)", .text = &settings->key},
        {"allow-plaintext", NULL, "accept unencrypted clients from beyond loopback",
         .on = &settings->allow_plaintext},
        {"gateway-secret", "TEXT", "lets a gateway that knows it report its browsers' addresses",
         .text = &settings->gateway_secret, .secret = true},
        {"connections-per-address", "N", "at once (64)",
         .integer = &settings->connections_per_address, .min = 1, .max = TRANSPORT_PEERS_MAX},
        {"logins-per-minute", "N", "attempts from one address (120)",
         .integer = &settings->logins_per_minute, .min = 1, .max = 1e6},
        {"limit-loopback", NULL, "apply the limits by address to loopback too",
         .on = &settings->limit_loopback},
        {"login-timeout", "SECONDS", "how long a connection may go without a login (600)",
         .number = &settings->login_timeout_seconds, .min = 0.1, .max = 1e7},
        {"client-rate", "KBIT", "the most state that one client is sent (8000)",
         .integer = &settings->client_rate_max, .min = 4, .max = 1e6},
        {"seed", "N", "for the worlds' random numbers (a random one)", .integer = &settings->seed},
        {"admin", "HOST:PORT", "serve metrics, health, kick, ban and announce over HTTP (off)",
         .address = &settings->admin.listen},
        {"admin-token", "TOKEN", "the bearer token for --admin; needed unless it is on loopback",
         .text = &settings->admin.token, .secret = true},
    };
    for (size_t i = 0; i < COUNT_OF(stock); i++) ARRAY_PUSH(*flags, stock[i]);
    cluster_add_flags(flags, &settings->cluster);
}

static bool add_game_flag(Flags *flags, const FreshetFlag *given, Failure *failure) {
    if (!!given->on + !!given->text + !!given->integer + !!given->number != 1)
        return fail(failure, "flags: %s: needs one of on, text, integer and number", given->name);
    for (size_t i = 0; i < flags->count; i++)
        if (!strcmp(flags->items[i].name, given->name))
            return fail(failure, "flags: %s: the name is taken", given->name);
    if (flags->count >= GAME_FLAGS_MAX)
        return fail(failure, "flags: more than %d in all", GAME_FLAGS_MAX);
    ARRAY_PUSH(*flags,
               (Flag){given->name,
                      given->on     ? NULL
                      : given->text ? "TEXT"
                                    : "N",
                      given->help, .on = given->on, .text = given->text, .integer = given->integer,
                      .number = given->number, .min = given->min, .max = given->max});
    return true;
}

static bool parse_flags(int argc, char **argv, const FreshetGame *game, Settings *settings,
                        Failure *failure) {
    Flags flags = {0};
    add_stock_flags(&flags, settings);
    bool valid = true;
    for (const FreshetFlag *flag = game->flags; valid && flag && flag->name; flag++)
        valid = add_game_flag(&flags, flag, failure);
    ARRAY_PUSH(flags, (Flag){0});

    Failure summary;
    const char *slash = strrchr(argv[0], '/');
    failure_set(&summary, "Serves the game '%s' to native clients and gateways over UDP.",
                game->id ? game->id : "");
    if (valid)
        flags_parse(&(Usage){.program = slash ? slash + 1 : argv[0],
                             .scope = "server",
                             .summary = summary.text,
                             .flags = flags.items},
                    argc, argv);
    free(flags.items);
    return valid;
}

static bool read_options(int argc, char **argv, const FreshetGame *game, HostOptions *options,
                         AdminSettings *admin, ClusterSettings *cluster, Failure *failure) {
    Settings settings = {
        .listen = {DEFAULT_HOST, DEFAULT_PORT}, .sends_per_second = 20, .grace_seconds = -1};
    random_secret(&settings.seed, sizeof settings.seed);
    if (!parse_flags(argc, argv, game, &settings, failure)) return false;
    if (settings.spawn && !spawn_rule_parse(settings.spawn, &(SpawnRule){0}, failure))
        usage_error("--%s", failure->text);
    if (!token_options_check(&settings.tokens, failure)) usage_error("%s", failure->text);
    if (settings.key && !settings.certificate) usage_error("--key needs --cert");
    if (settings.gateway_secret && strlen(settings.gateway_secret) < GATEWAY_SECRET_BYTES_MIN)
        usage_error("--gateway-secret needs %d characters at least", GATEWAY_SECRET_BYTES_MIN);
    if (TICKS_PER_SECOND % settings.sends_per_second) usage_error("--send-rate must divide 60");

    cluster_settings_check(&settings.cluster, &settings.listen);

    *admin = settings.admin;
    *cluster = settings.cluster;
    *options = (HostOptions){
        .players_max = (uint32_t)settings.players_max,
        .world_size = (uint32_t)settings.world_size,
        .view_radius = (uint32_t)settings.view_radius,
        .view_entities_max = (uint32_t)settings.view_entities_max,
        .sends_per_second = (uint32_t)settings.sends_per_second,
        .spawn = settings.spawn,
        .data_path = settings.data_path,
        .tokens = settings.tokens,
        .client_kbit_per_s_max = (uint32_t)settings.client_rate_max,
        .certificate = {settings.certificate, settings.key, settings.data_path},
        .plaintext_from_anywhere = settings.allow_plaintext,
        .limits = {.connections_per_address = (uint32_t)settings.connections_per_address,
                   .logins_per_minute = (uint32_t)settings.logins_per_minute,
                   .login_timeout = from_seconds(settings.login_timeout_seconds),
                   .limits_loopback = settings.limit_loopback,
                   .gateway_secret = settings.gateway_secret},
        .wall_clock = clock_wall,
        .clock = clock_now,
        .grace = settings.grace_seconds < 0 ? 0 : MAX(from_seconds(settings.grace_seconds), 1),
        .seed = (uint64_t)settings.seed};
    return admin_resolve(admin, failure) &&
           address_resolve(&settings.listen, &options->listen, failure);
}

/* Waking costs as much as reading a dozen datagrams, so a busy server lets them gather. The nap
 * counts from the last read, or what came during a long tick would wait and delay the next one. */
static void wait_for_work(const Host *host, Micros deadline) {
    Micros nap = MILLIS(MIN(host->connections.count / CONNECTIONS_PER_NAP_MS, NAP_MS_MAX));
    struct pollfd socket = {.fd = transport_socket(host->transport), .events = POLLIN};
    if (nap)
        clock_sleep_until(MIN(host->now + nap, deadline));
    else
        poll(&socket, 1, clock_timeout_ms(deadline, clock_now()));
}

static void update_by(Host *host, Admin *admin, Micros deadline) {
    wait_for_work(host, deadline);
    host_update(host, clock_now());
    admin_update(admin, clock_now() - host->now);
}

static void reload(Host *host) {
    Failure failure;
    if (host_reload_certificate(host, &failure))
        log_info("reloaded the certificate; its fingerprint is %s",
                 host->certificate->fingerprint.text);
    else
        log_warn("keeping the old certificate: %s", failure.text);
}

int freshet_main(int argc, char **argv, const FreshetGame *game) {
    HostOptions options;
    AdminSettings admin_settings;
    ClusterSettings cluster_settings;
    Admin *admin = NULL;
    Failure failure;
    Path state_folder;
    signals_catch();
    signals_catch_reload();
    bool has_options =
        read_options(argc, argv, game, &options, &admin_settings, &cluster_settings, &failure);
    if (has_options && cluster_settings.nats.urls && game->in_cluster) game = game->in_cluster;
    if (has_options && cluster_settings.import_path) return cluster_import(&cluster_settings, game);
    if (has_options && !options.data_path &&
        xdg_folder("XDG_STATE_HOME", ".local/state", &state_folder))
        options.certificate.folder = state_folder.text;
    GatewaySecret secret;
    if (has_options && !options.limits.gateway_secret) {
        if (gateway_secret_load(&secret, &failure))
            options.limits.gateway_secret = secret.text;
        else
            log_warn("a gateway needs --gateway-secret: %s", failure.text);
    }
    Cluster *cluster = NULL;
    has_options =
        has_options && cluster_open(&cluster, &cluster_settings, game, &options, &failure);
    Host *host = has_options ? host_create(game, &options, clock_now(), &failure) : NULL;
    if (!host || !admin_open(&admin, host, &admin_settings, &failure)) {
        log_error("%s", failure.text);
        host_destroy(host);
        cluster_close(cluster);
        return EXIT_FAILURE;
    }
    log_info("listening on %s (UDP, %zu KiB of socket buffer) with the game '%s'",
             address_text(transport_address(host->transport)).text,
             transport_receive_buffer_bytes(host->transport) / 1024, game->id);
    if (admin) log_info("admin on http://%s/", address_text(admin_http_address(admin->http)).text);
    log_debug("the ENet hooks are %s", transport_is_hooked(host->transport) ? "on" : "off");
    log_info("the certificate's fingerprint is %s", host->certificate->fingerprint.text);
    while (!cluster_may_stop(cluster, signals_stop_requested())) {
        if (signals_take_reload()) reload(host);
        update_by(host, admin, host_next_tick_at(host));
    }

    host_stop(host);
    Micros deadline = clock_now() + GOODBYE_TIMEOUT;
    while (transport_peer_count(host->transport) && clock_now() < deadline)
        update_by(host, admin, clock_now() + TRANSPORT_POLL_INTERVAL);
    admin_close(admin);
    bool saved = host_destroy(host);
    if (!cluster_close(cluster) || !saved) return EXIT_FAILURE;
    log_info("stopped");
    return EXIT_SUCCESS;
}
