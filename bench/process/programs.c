#include "bench/process/programs.h"

#include "support/log.h"
#include "support/program/signals.h"

#include <assert.h>
#include <errno.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    PROGRAMS_MAX = 4,
    BAR_WIDTH = 30
};

static Child programs[PROGRAMS_MAX];
static size_t program_count;
static Path scratch;

static bool are_running(Failure *failure) {
    for (size_t i = 0; i < program_count; i++)
        if (!child_is_running(&programs[i], failure)) return false;
    return true;
}

void give_up(const char *format, ...) {
    Failure failure;
    va_list values;
    va_start(values, format);
    if (are_running(&failure)) vsnprintf(failure.text, sizeof failure.text, format, values);
    va_end(values);
    show_progress(1, "");
    programs_stop();
    if (signals_stop_requested()) exit(EXIT_SUCCESS);
    log_error("%s", failure.text);
    exit(EXIT_FAILURE);
}

Address address_or_give_up(const HostPort *name) {
    Address address;
    Failure failure;
    if (!address_resolve(name, &address, &failure)) give_up("%s", failure.text);
    return address;
}

void show_progress(double share_done, const char *label) {
    static const char full[BAR_WIDTH + 1] = "##############################";
    if (!isatty(STDERR_FILENO)) return;
    if (share_done >= 1)
        fputs("\r\033[K", stderr);
    else
        fprintf(stderr, "\r\033[K[%-*.*s] %3.0f%% %s", BAR_WIDTH, (int)(share_done * BAR_WIDTH),
                full, share_done * 100, label);
}

void raise_file_limit(void) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_NOFILE, &limit) != 0) return;
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
}

Micros cpu_time(clockid_t clock) {
    struct timespec used = {0};
    clock_gettime(clock, &used);
    return SECONDS(used.tv_sec) + used.tv_nsec / 1000;
}

Path flag(const char *format, ...) {
    Path written;
    va_list values;
    va_start(values, format);
    vsnprintf(written.text, sizeof written.text, format, values);
    va_end(values);
    return written;
}

Path sibling_program(const char *name) {
    Path own = {0};
    bool is_known = readlink("/proc/self/exe", own.text, sizeof own.text - 1) > 0;
    return is_known ? path_join(dirname(own.text), name) : flag("%s", name);
}

Path script_path(const char *name) {
    return path_join(sibling_program("../share/freshet/bench").text, name);
}

Path scratch_path(const char *name) {
    if (!*scratch.text) {
        const char *temporary = getenv("TMPDIR");
        Path folder = path_join(temporary && *temporary ? temporary : "/tmp", "freshet-XXXXXX");
        if (!mkdtemp(folder.text)) give_up("cannot make a temporary folder: %s", strerror(errno));
        scratch = folder;
    }
    return path_join(scratch.text, name);
}

Child *program_start(const char *const *arguments) {
    assert(program_count < PROGRAMS_MAX);
    Path folders = flag("%s%zu:%s", scratch_path("state-").text, program_count, scratch.text);
    Failure failure;
    if (!child_start(&programs[program_count],
                     &(ChildOptions){.arguments = arguments, .state_folders = folders.text},
                     &failure))
        give_up("%s", failure.text);
    return &programs[program_count++];
}

AddressText program_says(Child *program, const char *text) {
    AddressText word;
    Failure failure;
    if (!child_await(program, text, word.text, sizeof word.text, &failure))
        give_up("%s", failure.text);
    return word;
}

Address program_address(Child *program) {
    AddressText logged = program_says(program, "listening on ");
    logged.text[strcspn(logged.text, "/")] = '\0';
    HostPort parsed;
    Failure failure;
    if (!host_port_parse(logged.text, &parsed, &failure)) give_up("%s", failure.text);
    return address_or_give_up(&parsed);
}

Address gateway_start(Address server) {
    return program_address(PROGRAM_START(sibling_program("freshet-gateway").text, "--listen",
                                         "127.0.0.1:0", "--server", address_text(server).text));
}

void programs_check(void) {
    if (signals_stop_requested() || !are_running(&(Failure){0})) give_up("stopped");
}

/* The last goes first, so that the bots leave before the server does. */
void programs_stop(void) {
    while (program_count) child_stop(&programs[--program_count]);
    if (!*scratch.text) return;
    const char *const arguments[] = {"rm", "-r", "--", scratch.text, NULL};
    child_run(&(ChildOptions){.arguments = arguments}, &(Failure){0});
    *scratch.text = '\0';
}
