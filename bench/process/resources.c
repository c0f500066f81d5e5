#include "bench/process/resources.h"

#include <sys/resource.h>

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
