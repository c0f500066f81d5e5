#include "bench/realtime/programs.h"

#include <inttypes.h>
#include <libgen.h>
#include <limits.h>
#include <unistd.h>

typedef struct Path {
    char text[PATH_MAX];
} Path;

typedef struct Number {
    char text[24];
} Number;

static Number number(uint64_t value) {
    Number written;
    snprintf(written.text, sizeof written.text, "%" PRIu64, value);
    return written;
}

/* Beside this program. Where the system does not say where that is, the search path decides. */
static Path sibling(const char *name) {
    Path own = {0}, found;
    if (readlink("/proc/self/exe", own.text, sizeof own.text - 1) > 0)
        snprintf(found.text, sizeof found.text, "%s/%s", dirname(own.text), name);
    else
        snprintf(found.text, sizeof found.text, "%s", name);
    return found;
}

static bool start_listener(Child *child, const char *const *arguments, Address *address,
                           Failure *failure) {
    AddressText logged;
    HostPort parsed;
    return child_start(child, &(ChildOptions){.arguments = arguments}, failure) &&
           child_await(child, "listening on ", logged.text, sizeof logged.text, failure) &&
           host_port_parse(logged.text, &parsed, failure) &&
           address_resolve(&parsed, address, failure);
}

static bool start_server(Programs *programs, const Setup *setup, const Workload *workload,
                         Failure *failure) {
    Address address;
    if (!address_resolve(&setup->listen, &address, failure)) return false;
    Path built_in = sibling(setup->program);
    AddressText listen = address_text(address);
    Number size = number(workload->world_size), radius = number(workload->view_radius);
    Number seed = number(setup->seed);
    /* clang-format off */
    const char *const arguments[] = {
        setup->game ? built_in.text : setup->program,
        "--listen", listen.text,
        "--world-size", size.text,
        "--view-radius", radius.text,
        "--spawn", "random",
        "--seed", seed.text,
        NULL};
    /* clang-format on */
    return start_listener(&programs->server, arguments, &programs->server_address, failure);
}

static bool start_gateway(Programs *programs, Failure *failure) {
    Path path = sibling("freshet-gateway");
    AddressText server = address_text(programs->server_address);
    const char *const arguments[] = {path.text,  "--listen",  "127.0.0.1:0",
                                     "--server", server.text, NULL};
    return start_listener(&programs->gateway, arguments, &programs->gateway_address, failure);
}

static bool start_bots(Programs *programs, const Setup *setup, const Workload *workload,
                       Failure *failure) {
    Path path = sibling("freshet-bench");
    AddressText server = address_text(programs->server_address);
    uint32_t players = setup_players(setup, workload);
    Number count = number(players), group = number(setup->group_size ? setup->group_size : players);
    Number seed = number(setup_bot_options(setup, workload, NULL, 0).seed);
    /* clang-format off */
    const char *const arguments[] = {
        path.text, "bots",
        "--server", server.text,
        "--workload", workload->name,
        "--count", count.text,
        "--group", group.text,
        "--seed", seed.text,
        setup->join_json ? "--join" : NULL, setup->join_json,
        NULL};
    /* clang-format on */
    return child_start(&programs->bots, &(ChildOptions){.arguments = arguments}, failure) &&
           child_await(&programs->bots, "bots are playing", NULL, 0, failure);
}

bool programs_start(Programs *programs, const Setup *setup, const Workload *workload,
                    bool with_gateway, Failure *failure) {
    if (!start_server(programs, setup, workload, failure)) return false;
    programs->detour = programs->server_address;
    return (!setup->via.port || address_resolve(&setup->via, &programs->detour, failure)) &&
           (!with_gateway || start_gateway(programs, failure)) &&
           start_bots(programs, setup, workload, failure);
}

bool programs_are_running(Programs *programs, Failure *failure) {
    return child_is_running(&programs->server, failure) &&
           child_is_running(&programs->gateway, failure) &&
           child_is_running(&programs->bots, failure);
}

void programs_stop(Programs *programs) {
    child_stop(&programs->bots);
    child_stop(&programs->gateway);
    child_stop(&programs->server);
}

Address programs_entrance(const Programs *programs, const Trial *trial) {
    return trial->kind == TRIAL_BROWSER ? programs->gateway_address : programs->detour;
}
