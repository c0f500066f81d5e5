#include "server/app/settings.h"

#include "support/program/flags.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    GAME_FLAGS_MAX = 128
};

/* The flags that the settings hold in another form. */
typedef struct Typed {
    HostPort listen, admin;
    int64_t seed;
    double grace_seconds, drain_seconds, claim_days, login_timeout_seconds;
} Typed;

static void add_stock_flags(Flags *flags, Settings *settings, Typed *typed) {
    HostOptions *host = &settings->host;
    SessionsOptions *sessions = &host->sessions;
    AddressLimitOptions *limits = &sessions->limits;
    const Flag stock[] = {
        {"listen", "HOST:PORT", "the UDP address; port 0 picks one (" DEFAULT_ADDRESS ")",
         .address = &typed->listen},
        {"max-clients", "N", "players at once (4000)", .count = &host->players_max, .min = 1,
         .max = PLAYERS_MAX},
        {"world-size", "N", "a world's side, in units (the game's, or 8192)",
         .count = &host->sim.world_size, .min = 1, .max = WORLD_UNITS_MAX},
        {"view-radius", "N", "how far players see (the game's, or 2400)",
         .count = &host->sim.view_radius, .min = 1, .max = 2 * WORLD_UNITS_MAX},
        {"view-entities", "N", "entities in one view, nearest first (2048)",
         .count = &sessions->view_entities_max, .min = 1, .max = SLOTS_MAX / 2.0},
        {"spawn", "X,Y[,Z]|random", "where players start (the game's, or 100,100)",
         .text = &host->sim.spawn},
        {"send-rate", "HZ", "turns a second for each client; a divisor of the tick rate (20)",
         .count = &sessions->sends_per_second, .min = 1, .max = TICK_RATE_MAX},
        {"threads", "N", "threads that send state, the game's among them (1)",
         .count = &sessions->threads, .min = 1, .max = TRANSPORT_LANES_MAX},
        {"grace", "SECONDS", "how long a lost player can resume (40)",
         .number = &typed->grace_seconds, .min = 0, .max = 86400},
        {"drain", "SECONDS", "how long a stop waits for matches to finish (900)",
         .number = &typed->drain_seconds, .min = 0, .max = 86400},
        {"backlog-memory", "MIB", "for the events and blobs that wait for all players (512)",
         .count = &host->sim.backlog_mib_max, .min = 32, .max = 1e6},
        {"data", "DIR", "the folder for accounts, bans and saves (~/.local/state/freshet/GAME)",
         .text = &settings->data_path},
        {"no-save", NULL, "keep accounts, bans and saves in memory only", .on = &settings->no_save},
        {"claim-days", "DAYS", "free a name that its owner has not used for this long (never)",
         .number = &typed->claim_days, .min = 1e-5, .max = 36500},
        {"cert", "FILE", "a PEM certificate chain, read again on SIGHUP (one of its own)",
         .text = &sessions->certificate.chain_path},
        {"key", "FILE", "its private key (in the same file)",
         .text = &sessions->certificate.key_path},
        {"allow-plaintext", NULL, "accept unencrypted clients from beyond loopback",
         .on = &sessions->plaintext_from_anywhere},
        {"gateway-secret", "TEXT", "lets a gateway report its browsers' addresses (generated)",
         .text = &limits->gateway_secret, .secret = true},
        {"connections-per-address", "N", "at once (64)", .count = &limits->connections_per_address,
         .min = 1, .max = LISTENER_PEERS_MAX},
        {"logins-per-minute", "N", "attempts from one address (120)",
         .count = &limits->logins_per_minute, .min = 1, .max = 1e6},
        {"limit-loopback", NULL, "apply the limits by address to loopback too",
         .on = &limits->limits_loopback},
        {"login-timeout", "SECONDS", "how long a connection may go without a login (600)",
         .number = &typed->login_timeout_seconds, .min = 0.1, .max = 1e7},
        {"client-rate", "KBIT", "the most state that one client is sent (8000)",
         .count = &sessions->client_kbit_per_s_max, .min = 4, .max = 1e6},
        {"print-schema", NULL, "print the game's schema as JSON, and exit",
         .on = &settings->prints_schema},
        {"seed", "N", "for the worlds' random numbers (a random one)", .integer = &typed->seed},
        {"admin", "HOST:PORT", "serve metrics, health, kick, ban and announce over HTTP (off)",
         .address = &typed->admin},
        {"admin-token", "TOKEN", "the bearer token for --admin; needed unless it is on loopback",
         .text = &settings->admin.token, .secret = true},
        {"request-token", "TOKEN", "the bearer token for the game's requests on --admin (none)",
         .text = &settings->admin.request_token, .secret = true},
    };
    for (size_t i = 0; i < COUNT_OF(stock); i++) ARRAY_PUSH(*flags, stock[i]);
    token_add_flags(flags, &host->tokens);
    cluster_add_flags(flags, &settings->cluster);
}

static bool has_name(const Flag *flag, const char *name) {
    size_t length = strlen(flag->name);
    return !strncmp(name, flag->name, length) &&
           (!name[length] || (flag->secret && !strcmp(name + length, "-file")));
}

static bool add_game_flag(Flags *flags, const FreshetFlag *given, Failure *failure) {
    if (!!given->on + !!given->text + !!given->integer + !!given->number != 1)
        return fail(failure, "flags: %s: needs one of on, text, integer and number", given->name);
    for (size_t i = 0; i < flags->count; i++)
        if (has_name(&flags->items[i], given->name))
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
                        Typed *typed, Failure *failure) {
    Flags flags = {0};
    add_stock_flags(&flags, settings, typed);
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

static void check(Settings *settings, const HostPort *listen) {
    HostOptions *host = &settings->host;
    const SessionsOptions *sessions = &host->sessions;
    const char *secret = sessions->limits.gateway_secret;
    Failure failure;
    if (host->sim.spawn && !spawn_rule_parse(host->sim.spawn, &(SpawnRule){0}, &failure))
        usage_error("--%s", failure.text);
    if (!token_options_check(&host->tokens, &failure)) usage_error("%s", failure.text);
    if (sessions->certificate.key_path && !sessions->certificate.chain_path)
        usage_error("--key needs --cert");
    if (secret && strlen(secret) < GATEWAY_SECRET_BYTES_MIN)
        usage_error("--gateway-secret needs %d characters at least", GATEWAY_SECRET_BYTES_MIN);
    uint32_t tick_rate =
        settings->game->tick_rate ? settings->game->tick_rate : FRESHET_TICKS_PER_SECOND;
    if (sessions->sends_per_second && tick_rate % sessions->sends_per_second)
        usage_error("--send-rate must divide %u", tick_rate);
    if (settings->data_path && !*settings->data_path) usage_error("--data needs a folder");
    if (settings->no_save && (settings->data_path || settings->cluster.nats.urls))
        usage_error("--no-save contradicts --%s", settings->data_path ? "data" : "nats");
    cluster_settings_check(&settings->cluster, listen);
}

/* Release 0.1 kept the carriage return of a value, and saved in a folder of that name. */
static bool check_data_path(const char *path, Failure *failure) {
    char former[PATH_MAX];
    if (!path || snprintf(former, sizeof former, "%s\r", path) >= PATH_MAX || access(former, F_OK))
        return true;
    return fail(failure,
                "there are saves in '%s', which ends in a carriage return; rename it to %s", former,
                path);
}

/* Without an admin token, whoever can make requests could use every other route as well. */
static bool check_request_token(const AdminHttpOptions *admin, Failure *failure) {
    if (admin->request_token && (!admin->token || !strcmp(admin->token, admin->request_token)))
        return fail(failure, "--request-token needs an --admin-token that differs from it");
    return admin_http_check_token("--request-token", admin->request_token, failure);
}

static bool resolve_admin(Settings *settings, const HostPort *name, Failure *failure) {
    AdminHttpOptions *admin = &settings->admin;
    settings->has_admin = *name->host;
    if (!settings->has_admin) return true;
    if (!address_resolve(name, &admin->listen, failure)) return false;
    if (!admin_http_check(admin->listen, admin->token, failure) ||
        !check_request_token(admin, failure))
        usage_error("%s", failure->text);
    return true;
}

bool settings_read(Settings *settings, int argc, char **argv, const FreshetGame *game,
                   Failure *failure) {
    Typed typed = {
        .listen = {DEFAULT_HOST, DEFAULT_PORT}, .grace_seconds = -1, .drain_seconds = -1};
    *settings = (Settings){.host = {.wall_clock = clock_wall, .clock = clock_now}};
    HostOptions *host = &settings->host;
    random_secret(&typed.seed, sizeof typed.seed);
    if (!parse_flags(argc, argv, game, settings, &typed, failure)) return false;
    settings->game = settings->cluster.nats.urls && game->in_cluster ? game->in_cluster : game;
    check(settings, &typed.listen);
    host->sim.seed = (uint64_t)typed.seed;
    host->claim_lifetime = from_seconds(typed.claim_days * 86400);
    host->sessions.limits.login_timeout = from_seconds(typed.login_timeout_seconds);
    if (typed.grace_seconds >= 0) host->sessions.grace = MAX(from_seconds(typed.grace_seconds), 1);
    if (typed.drain_seconds >= 0) host->drain_time = MAX(from_seconds(typed.drain_seconds), 1);
    if (settings->prints_schema) return true;
    return check_data_path(settings->data_path, failure) &&
           resolve_admin(settings, &typed.admin, failure) &&
           address_resolve(&typed.listen, &host->sessions.listen, failure);
}
