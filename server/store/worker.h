/* Runs a backend's calls on another thread. Jobs come back in the order in which they ran. */
#pragma once

#include "server/store/catalog.h"
#include "server/store/thread.h"

typedef struct Job {
    struct Job *next;
    bool can_wait;      /* It lets all other jobs pass. Otherwise they run in order. */
    const Batch *batch; /* To write. */
    const Query *query;
    RecordVisitor
        *visit; /* To scan the space. With none of these, the job reads its page's keys. */
    void *context;
    Keyspace space;

    bool ok;
    Page page;
    InstanceId holder; /* Who has a key, if that is why the read failed. */
    Failure failure;
} Job;

typedef struct Jobs {
    Job *first, *last;
} Jobs;

typedef struct Worker {
    Backend *backend;
    Catalog catalog;
    Periodic thread;
    pthread_mutex_t lock;
    Jobs urgent, background, finished;
} Worker;

/* Without a thread, jobs run when they are collected. */
bool worker_start(Worker *worker, Backend *backend, bool threaded, Failure *failure);
void worker_stop(Worker *worker);
void worker_submit(Worker *worker, Job *job);

/* The list of finished jobs. With `wait`, at least one must have been submitted. */
Job *worker_collect(Worker *worker, bool wait);

/* Collects this job alone. False if the deadline came first, and it is left to worker_collect. */
bool worker_await(Worker *worker, Job *job, Micros deadline);
