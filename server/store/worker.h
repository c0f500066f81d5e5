/* Runs a backend's calls on another thread. Jobs run, and come back, in the order of their start.
 */
#pragma once

#include "server/store/backend.h"

typedef struct Job {
    struct Job *next;
    const Batch *batch; /* To write. Without one, the job reads a key. */
    Space space;
    char *key;

    bool ok;
    Buffer value;
    InstanceId rival; /* Who has the key, if that is why the read failed. */
    Failure failure;
} Job;

typedef struct Worker Worker;

/* Without a thread, jobs run when they are collected. NULL after a failure. */
Worker *worker_start(Backend *backend, bool threaded, Failure *failure);
void worker_submit(Worker *worker, Job *job);

/* The list of finished jobs. With `wait`, at least one must have been submitted. */
Job *worker_collect(Worker *worker, bool wait);

/* Every job has been collected. */
void worker_stop(Worker *worker);
