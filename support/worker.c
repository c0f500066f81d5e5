#include "support/worker.h"

#include "support/clock.h"
#include "support/memory.h"
#include "support/system.h"

#include <pthread.h>
#include <stdatomic.h>

#define EXIT_WAIT_MAX SECONDS(1)

typedef struct Task {
    void (*run)(void *argument);
    void *argument;
} Task;

struct Worker {
    pthread_mutex_t lock;
    ARRAY(Task) tasks;
    size_t taken;
    bool is_running, is_finished;
};

static atomic_int running_count;

static void wait_for_all(void) {
    for (Micros deadline = clock_now() + EXIT_WAIT_MAX; running_count && clock_now() < deadline;)
        clock_sleep_until(clock_now() + MILLIS(1));
}

static void arrange_wait_at_exit(void) {
    atexit(wait_for_all);
}

static void destroy(Worker *worker) {
    pthread_mutex_destroy(&worker->lock);
    free(worker->tasks.items);
    free(worker);
}

static void *run_tasks(void *argument) {
    Worker *worker = argument;
    pthread_mutex_lock(&worker->lock);
    while (worker->taken < worker->tasks.count) {
        Task task = worker->tasks.items[worker->taken++];
        pthread_mutex_unlock(&worker->lock);
        task.run(task.argument);
        pthread_mutex_lock(&worker->lock);
    }
    worker->taken = worker->tasks.count = 0;
    worker->is_running = false;
    bool is_finished = worker->is_finished;
    pthread_mutex_unlock(&worker->lock);
    if (is_finished) destroy(worker);
    running_count--;
    return NULL;
}

Worker *worker_create(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, arrange_wait_at_exit);
    Worker *worker = NEW(Worker);
    pthread_mutex_init(&worker->lock, NULL);
    return worker;
}

/* Returns true if the caller has to see that the tasks are run. */
static bool add_task(Worker *worker, Task task, bool is_last) {
    pthread_mutex_lock(&worker->lock);
    ARRAY_PUSH(worker->tasks, task);
    bool was_idle = !worker->is_running;
    worker->is_running = true;
    worker->is_finished = is_last;
    running_count += was_idle;
    pthread_mutex_unlock(&worker->lock);
    return was_idle;
}

void worker_post(Worker *worker, void (*run)(void *argument), void *argument) {
    if (!worker)
        run(argument);
    else if (add_task(worker, (Task){run, argument}, false) && !thread_start(run_tasks, worker))
        run_tasks(worker);
}

bool worker_is_idle(Worker *worker) {
    if (!worker) return true;
    pthread_mutex_lock(&worker->lock);
    bool is_idle = !worker->is_running;
    pthread_mutex_unlock(&worker->lock);
    return is_idle;
}

void worker_finish(Worker *worker, void (*clean_up)(void *argument), void *argument) {
    if (!worker)
        clean_up(argument);
    else if (add_task(worker, (Task){clean_up, argument}, true))
        run_tasks(worker);
}
