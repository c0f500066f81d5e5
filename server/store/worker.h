/* Runs a backend's calls on another thread. Jobs come back in the order in which they ran. */
#pragma once

#include "server/store/backend.h"
#include "server/store/thread.h"

typedef struct Job {
    struct Job *next;
    bool can_wait;        /* It lets all other jobs pass. Otherwise they run in order. */
    const Batch *batch;   /* To write. */
    RecordVisitor *visit; /* To scan the space. With neither, the job reads a key. */
    void *context;
    Keyspace space;
    char *key;

    bool ok;
    Buffer value;
    InstanceId holder; /* Who has the key, if that is why the read failed. */
    Failure failure;
} Job;

typedef struct Jobs {
    Job *first, *last;
} Jobs;

typedef struct Worker {
    Backend *backend;
    Periodic thread;
    pthread_mutex_t lock;
    Jobs urgent, background, finished;
} Worker;

/* Without a thread, jobs run when they are collected. */
bool worker_start(Worker *worker, Backend *backend, bool threaded, Failure *failure);
void worker_submit(Worker *worker, Job *job);

/* The list of finished jobs. With `wait`, at least one must have been submitted. */
Job *worker_collect(Worker *worker, bool wait);

/* Collects this job alone. False if the deadline came first, and it is left to worker_collect. */
bool worker_await(Worker *worker, Job *job, Micros deadline);
