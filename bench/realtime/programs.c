#include "bench/realtime/programs.h"

#include "bench/process/listener.h"

static bool start_server(Programs *programs, const Setup *setup, const Workload *workload,
                         bool with_events, Failure *failure) {
    Address address;
    if (!address_resolve(&setup->listen, &address, failure)) return false;
    Path built_in = sibling_program(setup->program), bench = sibling_program("freshet-bench");
    AddressText listen = address_text(address);
    NumberText size = number_text(workload->world_size),
               radius = number_text(workload->view_radius);
    NumberText seed = number_text(setup->seed);
    /* clang-format off */
    const char *const arguments[] = {
        bench.text, /* Only the battle game is a command of it, and not a program. */
        with_events ? "battle" : setup->game ? built_in.text : setup->program,
        "--listen", listen.text,
        "--world-size", size.text,
        "--view-radius", radius.text,
        "--spawn", "random",
        /* All bots have one address, and with --listen it is not exempt as loopback is. */
        "--connections-per-address", "4000",
        "--logins-per-minute", "100000",
        "--seed", seed.text,
        NULL};
    /* clang-format on */
    return listener_start(&programs->server, with_events ? arguments : arguments + 1,
                          &programs->server_address, failure);
}

static bool start_bots(Programs *programs, const Setup *setup, const Workload *workload,
                       Failure *failure) {
    Path path = sibling_program("freshet-bench");
    AddressText server = address_text(programs->server_address);
    uint32_t players = setup_players(setup, workload);
    NumberText count = number_text(players),
               group = number_text(setup->group_size ? setup->group_size : players);
    NumberText seed = number_text(setup_bot_options(setup, workload, NULL, 0).seed);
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
                    bool with_events, bool with_gateway, Failure *failure) {
    if (!start_server(programs, setup, workload, with_events, failure)) return false;
    programs->detour = programs->server_address;
    return (!setup->via.port || address_resolve(&setup->via, &programs->detour, failure)) &&
           (!with_gateway || gateway_start(&programs->gateway, programs->server_address,
                                           &programs->gateway_address, failure)) &&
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
