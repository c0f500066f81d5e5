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

void sleep_until(Micros deadline) {
    Micros left = deadline - clock_now();
    if (left > 0) nanosleep(&(struct timespec){left / SECONDS(1), left % SECONDS(1) * 1000}, NULL);
}
