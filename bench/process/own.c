/* What concerns the benchmark's own process. */
#include "bench/process/programs.h"

#include <libgen.h>
#include <stdarg.h>
#include <sys/resource.h>
#include <unistd.h>

enum {
    BAR_WIDTH = 30
};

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
