/* What processes and the machine have used, as Linux counts it. */
#pragma once

#include "support/clock.h"

#include <sys/types.h>

typedef struct ProcessUsage {
    Micros cpu; /* Of all its threads, in the kernel too. */
    double resident_mib;
} ProcessUsage;

/* Zero for a process that is not there. */
ProcessUsage process_usage(pid_t pid);

/* Over all cores, with the time that a hypervisor took. */
Micros machine_busy_time(void);

typedef struct MachineName {
    char text[256];
} MachineName;

MachineName machine_name(void);
