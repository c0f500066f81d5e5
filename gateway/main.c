#include "gateway/gateway.h"
#include "protocol/transport/transport.h"
#include "support/flags.h"
#include "support/log.h"

#include <libgen.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <uv.h>

#define STOCK_FOLDER_FROM_PROGRAM "../share/freshet/web"

enum {
    BROWSERS_DEFAULT = 4000,
    /* A loading page opens several more. No higher, since libwebsockets sizes tables by it. */
    DESCRIPTORS_WANTED = 32768
};

typedef struct Arguments {
    HostPort listen, server;
    const char *web;
    int64_t max_clients;
} Arguments;

static Arguments parse_flags(int argc, char **argv) {
    Arguments given = {.listen = {DEFAULT_HOST, DEFAULT_PORT},
                       .server = {DEFAULT_HOST, DEFAULT_PORT},
                       .max_clients = BROWSERS_DEFAULT};
    const Flag flags[] = {
        {"listen", "HOST:PORT", "where browsers connect, on TCP (" DEFAULT_ADDRESS ")",
         .address = &given.listen},
        {"server", "HOST:PORT", "the game server, on UDP (" DEFAULT_ADDRESS ")",
         .address = &given.server},
        {"web", "DIR", "serve these files, and the stock page's where it lacks one",
         .text = &given.web},
        {"max-clients", "N", "WebSockets at once (4000)", .integer = &given.max_clients, .min = 1,
         .max = TRANSPORT_PEERS_MAX},
        {.name = NULL},
    };
    const Usage usage = {
        .program = "freshet-gateway",
        .summary = "Serves the game's page, and connects browsers to a Freshet server.",
        .flags = flags,
    };
    flags_parse(&usage, argc, argv);
    if (!given.server.port) usage_error("--server needs a port other than 0");
    return given;
}

static bool add_stock_folder(Site *site, Failure *failure) {
    char program[PATH_MAX], folder[PATH_MAX];
    int status = uv_exepath(program, &(size_t){sizeof program});
    if (status < 0) return fail(failure, "cannot find this program: %s", uv_strerror(status));
    snprintf(folder, sizeof folder, "%s/" STOCK_FOLDER_FROM_PROGRAM, dirname(program));
    return site_add_folder(site, folder, failure);
}

/* A game that brings its own folder may do without ours. */
static bool open_site(Site *site, const char *own_folder, Failure *failure) {
    if (own_folder && !site_add_folder(site, own_folder, failure)) return false;
    return add_stock_folder(site, failure) || own_folder;
}

static void set_descriptor_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) < 0) return;
    limit.rlim_cur = MIN(limit.rlim_max, DESCRIPTORS_WANTED);
    setrlimit(RLIMIT_NOFILE, &limit);
}

int main(int argc, char **argv) {
    Arguments given = parse_flags(argc, argv);
    set_descriptor_limit();
    signal(SIGPIPE, SIG_IGN);

    Site site = {0};
    GatewayOptions options = {.site = &site, .browsers_max = given.max_clients};
    Failure failure;
    if (open_site(&site, given.web, &failure) &&
        address_resolve(&given.listen, &options.listen, &failure) &&
        address_resolve(&given.server, &options.server, &failure) &&
        gateway_run(&options, &failure))
        return EXIT_SUCCESS;
    log_error("%s", failure.text);
    return EXIT_FAILURE;
}
