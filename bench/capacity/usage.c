#include "bench/capacity/usage.h"

#include "bench/process/resources.h"
#include "support/files.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

/* Fills `numbers` from the start of a file, after `prefix_bytes`. Those that it lacks are 0. */
static void read_numbers(const char *path, size_t prefix_bytes, int64_t *numbers, size_t count) {
    Buffer contents = {0};
    file_read(path, &contents, &(Failure){0});
    char *at = (char *)buffer_text(&contents) + MIN(prefix_bytes, contents.size);
    for (size_t i = 0; i < count; i++) numbers[i] = strtoll(at, &at, 10);
    buffer_free(&contents);
}

ProcessUsage process_usage(pid_t pid) {
    clockid_t clock;
    if (!pid || clock_getcpuclockid(pid, &clock) != 0) return (ProcessUsage){0};
    char path[32];
    int64_t pages[2]; /* Mapped, then resident. */
    snprintf(path, sizeof path, "/proc/%d/statm", pid);
    read_numbers(path, 0, pages, COUNT_OF(pages));
    return (ProcessUsage){cpu_time(clock), (double)(pages[1] * sysconf(_SC_PAGESIZE)) / 0x1p20};
}

Micros machine_busy_time(void) {
    enum {
        IDLE = 3,
        WAITING_FOR_DISK,
        STATES = 8
    };
    int64_t ticks[STATES], busy_ticks = 0;
    read_numbers("/proc/stat", strlen("cpu"), ticks, STATES);
    for (int state = 0; state < STATES; state++)
        if (state != IDLE && state != WAITING_FOR_DISK) busy_ticks += ticks[state];
    return SECONDS(busy_ticks) / sysconf(_SC_CLK_TCK);
}

MachineName machine_name(void) {
    struct utsname system = {0};
    Buffer processors = {0};
    uname(&system);
    file_read("/proc/cpuinfo", &processors, &(Failure){0});
    const char *line = strstr(buffer_text(&processors), "model name");
    const char *colon = line ? strstr(line, ": ") : NULL;
    const char *model = colon ? colon + strlen(": ") : system.machine;
    MachineName name;
    snprintf(name.text, sizeof name.text, "%ld cores of %.*s, Linux %s",
             sysconf(_SC_NPROCESSORS_ONLN), (int)strcspn(model, "\n"), model, system.release);
    buffer_free(&processors);
    return name;
}
