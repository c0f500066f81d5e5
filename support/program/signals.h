#pragma once

#include <stdbool.h>

/* From now on SIGINT and SIGTERM are only counted, from zero, and interrupt poll(). A broken pipe
 * and a file at its size limit fail the write, and do not end the process. */
void signals_catch(void);
bool signals_stop_requested(void);
int signals_stop_count(void);

/* Whether a stop has been asked for more than once. One of those then no longer counts. */
bool signals_take_repeated_stop(void);

/* After this, SIGHUP asks for a reload. Each one is taken once. */
void signals_catch_reload(void);
bool signals_take_reload(void);
