#include "bench/browsers/browsers.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define REPORT_START "] \"@" /* Chromium logs a console line as [PLACE] "TEXT", source: URL. */

enum {
    READ_BYTES = 64 * 1024
};

const char *const CONTENDER_NAMES[] = {"native", "webtransport", "websocket"};

Stack stack_start(const BrowserSetup *setup, const Workload *workload) {
    Stack stack;
    stack.server = program_address(
        PROGRAM_START(sibling_program("freshet-server").text, "--listen", "127.0.0.1:0",
                      "--spawn=random", flag("--world-size=%u", workload->world_size).text,
                      flag("--view-radius=%u", workload->view_radius).text,
                      flag("--seed=%" PRIu64, setup->run.seed).text));
    AddressText server = address_text(stack.server);
    Child *gateway =
        PROGRAM_START(sibling_program("freshet-gateway").text, "--listen", "127.0.0.1:0",
                      "--server", server.text, "--web", script_path("browsers").text);
    stack.gateway = program_address(gateway);
    stack.gateway_pid = gateway->pid;
    program_says(PROGRAM_START(sibling_program("freshet-bench").text, "bots", "--server",
                               server.text, "--workload", workload->name,
                               flag("--count=%u", workload->players).text,
                               flag("--group=%u", workload->players).text,
                               flag("--seed=%" PRIu64, setup->run.seed).text),
                 "bots are playing");
    return stack;
}

Child *chromium_start(const BrowserSetup *setup, Address gateway, const char *query) {
    return PROGRAM_START(setup->chromium, "--headless", "--disable-gpu", "--no-first-run",
                         "--enable-logging=stderr", "--disable-background-timer-throttling",
                         "--disable-background-networking", "--disable-component-update",
                         "--disable-sync", "--disable-extensions", "--disable-breakpad",
                         "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                         flag("--user-data-dir=%s", scratch_path("chromium").text).text,
                         flag("http://%s/?%s", address_text(gateway).text, query).text,
                         geteuid() ? NULL : "--no-sandbox");
}

/* The child shares the file's offset, so we read without moving it. */
static void read_more(Reports *reports) {
    char piece[READ_BYTES];
    for (ssize_t size; (size = pread(fileno(reports->chromium->log), piece, sizeof piece,
                                     (off_t)reports->log.size)) > 0;)
        buffer_append(&reports->log, piece, size);
    buffer_text(&reports->log);
}

char *reports_next(Reports *reports) {
    read_more(reports);
    char *log = (char *)reports->log.data, *start = strstr(log + reports->read_bytes, REPORT_START);
    char *end = start ? strchr(start += strlen(REPORT_START), '"') : NULL;
    if (!end) return NULL;
    *end = '\0';
    reports->read_bytes = (size_t)(end + 1 - log);
    return start;
}
