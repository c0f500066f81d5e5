/* Work that may block, done in order on a thread that exists only while there is some. The process
 * waits for it when it exits, for a second at most.
 *
 * A NULL worker does each task at once, which is what a simulation needs. */
#pragma once

#include <stdbool.h>

typedef struct Worker Worker;

Worker *worker_create(void);
void worker_post(Worker *worker, void (*run)(void *argument), void *argument);

/* When it is, all that its tasks wrote can be read. */
bool worker_is_idle(Worker *worker);

/* Runs `clean_up` after all other tasks, and then frees the worker. Does not wait. */
void worker_finish(Worker *worker, void (*clean_up)(void *argument), void *argument);
