#pragma once

#include <stdbool.h>

/* From now on SIGINT and SIGTERM only set a flag and interrupt poll(). A broken pipe and a
 * file at its size limit fail the write, and do not end the process. */
void signals_catch(void);
bool signals_stop_requested(void);
