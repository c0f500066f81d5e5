#pragma once

#include <stdbool.h>

/* From now on SIGINT and SIGTERM only set a flag and interrupt poll(), and SIGPIPE is ignored. */
void signals_catch(void);
bool signals_stop_requested(void);
