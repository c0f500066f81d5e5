#include "server/app/settings.h"

#include "support/flags.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    GAME_FLAGS_MAX = 128
};

/* The flags as they were typed. */
typedef struct Typed {
    HostPort listen;
    int64_t players_max, world_size, view_radius, view_entities_max, sends_per_second, seed;
    int64_t backlog_mib_max;
    double grace_seconds, claim_days;
    const char *spawn;
    AdminSettings admin;
    ClusterSettings cluster;
    const char *data_path;
    TokenOptions tokens;
    int64_t client_rate_max, connections_per_address, logins_per_minute;
    double login_timeout_seconds;
    const char *certificate, *key, *gateway_secret;
    bool no_save, allow_plaintext, limit_loopback;
} Typed;

static void add_stock_flags(Flags *flags, Typed *typed) {
    const Flag stock[] = {
        {"listen", "HOST:PORT", "the UDP address; port 0 picks one (" DEFAULT_ADDRESS ")",
         .address = &typed->listen},
        {"max-clients", "N", "players at once (4000)", .integer = &typed->players_max, .min = 1,
         .max = TRANSPORT_PEERS_MAX - 1},
        {"world-size", "N", "a world's side, in units (the game's, or 8192)",
         .integer = &typed->world_size, .min = 1, .max = WORLD_UNITS_MAX},
        {"view-radius", "N", "how far players see (the game's, or 2400)",
         .integer = &typed->view_radius, .min = 1, .max = 2 * WORLD_UNITS_MAX},
        {"view-entities", "N", "entities in one view, nearest first (2048)",
         .integer = &typed->view_entities_max, .min = 1, .max = SLOTS_MAX / 2.0},
        {"spawn", "X,Y|random", "where players start (the game's, or 100,100)",
         .text = &typed->spawn},
        {"send-rate", "HZ", "turns a second for each client; a divisor of 60 (20)",
         .integer = &typed->sends_per_second, .min = 1, .max = TICKS_PER_SECOND},
        {"grace", "SECONDS", "how long a lost player can resume (40)",
         .number = &typed->grace_seconds, .min = 0, .max = 86400},
        {"backlog-memory", "MIB", "for the events and blobs that wait for all players (512)",
         .integer = &typed->backlog_mib_max, .min = 32, .max = 1e6},
        {"data", "DIR", "the folder for accounts, bans and saves (~/.local/state/freshet/GAME)",
         .text = &typed->data_path},
        {"no-save", NULL, "keep accounts, bans and saves in memory only", .on = &typed->no_save},
        {"claim-days", "DAYS", "free a name that its owner has not used for this long (never)",
         .number = &typed->claim_days, .min = 1e-5, .max = 36500},
        {"cert", "FILE", "a PEM certificate chain, read again on SIGHUP (one of its own)",
         .text = &typed->certificate},
        {"key", "FILE", "its private key (in the same file)", .text = &typed->key},
        {"allow-plaintext", NULL, "accept unencrypted clients from beyond loopback",
         .on = &typed->allow_plaintext},
        {"gateway-secret", "TEXT", "lets a gateway report its browsers' addresses (generated)",
         .text = &typed->gateway_secret, .secret = true},
        {"connections-per-address", "N", "at once (64)", .integer = &typed->connections_per_address,
         .min = 1, .max = TRANSPORT_PEERS_MAX},
        {"logins-per-minute", "N", "attempts from one address (120)",
         .integer = &typed->logins_per_minute, .min = 1, .max = 1e6},
        {"limit-loopback", NULL, "apply the limits by address to loopback too",
         .on = &typed->limit_loopback},
        {"login-timeout", "SECONDS", "how long a connection may go without a login (600)",
         .number = &typed->login_timeout_seconds, .min = 0.1, .max = 1e7},
        {"client-rate", "KBIT", "the most state that one client is sent (8000)",
         .integer = &typed->client_rate_max, .min = 4, .max = 1e6},
        {"seed", "N", "for the worlds' random numbers (a random one)", .integer = &typed->seed},
        {"admin", "HOST:PORT", "serve metrics, health, kick, ban and announce over HTTP (off)",
         .address = &typed->admin.listen},
        {"admin-token", "TOKEN", "the bearer token for --admin; needed unless it is on loopback",
         .text = &typed->admin.token, .secret = true},
    };
    for (size_t i = 0; i < COUNT_OF(stock); i++) ARRAY_PUSH(*flags, stock[i]);
    token_add_flags(flags, &typed->tokens);
    cluster_add_flags(flags, &typed->cluster);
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

static bool parse_flags(int argc, char **argv, const FreshetGame *game, Typed *typed,
                        Failure *failure) {
    Flags flags = {0};
    add_stock_flags(&flags, typed);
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

static void check(Typed *typed) {
    Failure failure;
    if (typed->spawn && !spawn_rule_parse(typed->spawn, &(SpawnRule){0}, &failure))
        usage_error("--%s", failure.text);
    if (!token_options_check(&typed->tokens, &failure)) usage_error("%s", failure.text);
    if (typed->key && !typed->certificate) usage_error("--key needs --cert");
    if (typed->gateway_secret && strlen(typed->gateway_secret) < GATEWAY_SECRET_BYTES_MIN)
        usage_error("--gateway-secret needs %d characters at least", GATEWAY_SECRET_BYTES_MIN);
    if (TICKS_PER_SECOND % typed->sends_per_second) usage_error("--send-rate must divide 60");
    if (typed->data_path && !*typed->data_path) usage_error("--data needs a folder");
    if (typed->no_save && (typed->data_path || typed->cluster.nats.urls))
        usage_error("--no-save contradicts --%s", typed->data_path ? "data" : "nats");
    cluster_settings_check(&typed->cluster, &typed->listen);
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

static HostOptions host_options(const Typed *typed) {
    return (HostOptions){
        .sim = {.world_size = (uint32_t)typed->world_size,
                .view_radius = (uint32_t)typed->view_radius,
                .spawn = typed->spawn,
                .seed = (uint64_t)typed->seed,
                .backlog_mib_max = (uint32_t)typed->backlog_mib_max},
        .sessions = {.certificate = {.chain_path = typed->certificate, .key_path = typed->key},
                     .plaintext_from_anywhere = typed->allow_plaintext,
                     .limits = {.connections_per_address = (uint32_t)typed->connections_per_address,
                                .logins_per_minute = (uint32_t)typed->logins_per_minute,
                                .login_timeout = from_seconds(typed->login_timeout_seconds),
                                .limits_loopback = typed->limit_loopback,
                                .gateway_secret = typed->gateway_secret},
                     .view_entities_max = (uint32_t)typed->view_entities_max,
                     .sends_per_second = (uint32_t)typed->sends_per_second,
                     .client_kbit_per_s_max = (uint32_t)typed->client_rate_max,
                     .grace =
                         typed->grace_seconds < 0 ? 0 : MAX(from_seconds(typed->grace_seconds), 1)},
        .players_max = (uint32_t)typed->players_max,
        .tokens = typed->tokens,
        .claim_lifetime = from_seconds(typed->claim_days * 86400),
        .wall_clock = clock_wall,
        .clock = clock_now};
}

bool settings_read(Settings *settings, int argc, char **argv, const FreshetGame *game,
                   Failure *failure) {
    Typed typed = {
        .listen = {DEFAULT_HOST, DEFAULT_PORT}, .sends_per_second = 20, .grace_seconds = -1};
    random_secret(&typed.seed, sizeof typed.seed);
    if (!parse_flags(argc, argv, game, &typed, failure)) return false;
    check(&typed);
    *settings =
        (Settings){.game = typed.cluster.nats.urls && game->in_cluster ? game->in_cluster : game,
                   .host = host_options(&typed),
                   .admin = typed.admin,
                   .cluster = typed.cluster,
                   .data_path = typed.data_path,
                   .no_save = typed.no_save};
    return check_data_path(typed.data_path, failure) && admin_resolve(&settings->admin, failure) &&
           address_resolve(&typed.listen, &settings->host.sessions.listen, failure);
}
