/* What the operating system lets a process use, and what it has used. */
#pragma once

#include "support/clock.h"

#include <time.h>

/* As far as it goes: a socket for each bot is more than the usual 1,024. */
void raise_file_limit(void);

/* Of a thread's or a process's clock. */
Micros cpu_time(clockid_t clock);
