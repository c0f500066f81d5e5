#include "bench/process/listener.h"

#include "bench/process/scratch.h"

#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

NumberText number_text(uint64_t value) {
    NumberText written;
    snprintf(written.text, sizeof written.text, "%" PRIu64, value);
    return written;
}

Path sibling_program(const char *name) {
    Path own = {0}, found;
    if (readlink("/proc/self/exe", own.text, sizeof own.text - 1) > 0)
        return path_join(dirname(own.text), name);
    snprintf(found.text, sizeof found.text, "%s", name);
    return found;
}

Path script_path(const char *name) {
    Path folder = sibling_program("../share/freshet/bench");
    return path_join(folder.text, name);
}

static bool await_address(Child *child, Address *address, Failure *failure) {
    AddressText logged;
    HostPort parsed;
    if (!child_await(child, "listening on ", logged.text, sizeof logged.text, failure))
        return false;
    logged.text[strcspn(logged.text, "/")] = '\0';
    return host_port_parse(logged.text, &parsed, failure) &&
           address_resolve(&parsed, address, failure);
}

bool listener_start(Child *child, const char *const *arguments, Address *address,
                    Failure *failure) {
    Path own, common;
    if (!scratch_make(&own, failure) || !scratch_root(&common, failure)) return false;
    char folders[2 * sizeof own.text];
    snprintf(folders, sizeof folders, "%s:%s", own.text, common.text);
    return child_start(child, &(ChildOptions){.arguments = arguments, .state_folders = folders},
                       failure) &&
           await_address(child, address, failure);
}

bool gateway_start(Child *child, Address server, Address *address, Failure *failure) {
    Path path = sibling_program("freshet-gateway");
    AddressText to = address_text(server);
    const char *const arguments[] = {path.text,  "--listen", "127.0.0.1:0",
                                     "--server", to.text,    NULL};
    return listener_start(child, arguments, address, failure);
}
