#include "server/game/timers.h"

#include <math.h>

/* A key is the tick above a counter, so that timers of one tick run in the order of their start. */
enum {
    ORDER_BITS = 20,
    CANCELLED_KEPT_MIN = 64
};

struct TimerLink {
    TimerLink *next, **from; /* `from` is what points at this link, or NULL outside a list. */
    uint64_t id;
};

typedef struct Timer {
    FreshetWorld world;
    FreshetTimerOptions options;
    double due_tick; /* With its fraction, so that a repeating timer does not drift. */
    TimerLink links[TIMER_SUBJECTS];
} Timer;

static void schedule(Timers *timers, uint64_t id, Timer *timer, double seconds) {
    timer->due_tick += fmax(seconds * timers->tick_rate, 1);
    uint64_t order = timers->scheduled++ % (1 << ORDER_BITS);
    heap_push(&timers->schedule,
              (HeapEntry){(uint64_t)llround(timer->due_tick) << ORDER_BITS | order, id});
}

static void join_list(TimerLink *link, TimerLink **head, uint64_t id) {
    *link = (TimerLink){.next = *head, .from = head, .id = id};
    if (link->next) link->next->from = &link->next;
    *head = link;
}

static void leave_list(const TimerLink *link) {
    if (link->from) *link->from = link->next;
    if (link->next) link->next->from = link->from;
}

uint64_t timers_start(Timers *timers, FreshetWorld world, const FreshetTimerOptions *options,
                      Stamp now, TimerLink **subjects[TIMER_SUBJECTS]) {
    if (timers->count == HANDLES_MAX) return 0;
    /* With many timers, the subjects are not in the cache. They arrive while the timer is made. */
    for (size_t i = 0; i < TIMER_SUBJECTS; i++) prefetch(subjects[i], sizeof(TimerLink *));
    Timer *timer = NEW(Timer);
    *timer = (Timer){world, *options, .due_tick = (double)now};
    uint64_t id = handles_add(&timers->ids, timer);
    timers->count++;
    for (size_t i = 0; i < TIMER_SUBJECTS; i++)
        if (subjects[i]) join_list(&timer->links[i], subjects[i], id);
    schedule(timers, id, timer,
             options->after_seconds > 0 ? options->after_seconds : options->every_seconds);
    return id;
}

/* A cancelled timer keeps its place until it is due, and a game may restart a long one often. */
static void drop_cancelled(Timers *timers) {
    Heap all = timers->schedule;
    timers->schedule = (Heap){0};
    for (size_t i = 0; i < all.count; i++)
        if (handles_find(&timers->ids, all.items[i].value))
            heap_push(&timers->schedule, all.items[i]);
    free(all.items);
}

void timers_cancel(Timers *timers, uint64_t id) {
    Timer *timer = handles_find(&timers->ids, id);
    if (!timer) return;
    for (size_t i = 0; i < TIMER_SUBJECTS; i++) leave_list(&timer->links[i]);
    handles_remove(&timers->ids, id);
    free(timer);
    if (timers->schedule.count > 2 * --timers->count + CANCELLED_KEPT_MIN) drop_cancelled(timers);
}

void timers_cancel_all(Timers *timers, TimerLink **subject) {
    while (*subject) timers_cancel(timers, (*subject)->id);
}

bool timers_take_due(Timers *timers, Stamp now, DueTimer *due) {
    while (timers->schedule.count && timers->schedule.items[0].key >> ORDER_BITS <= now) {
        uint64_t id = heap_pop(&timers->schedule).value;
        Timer *timer = handles_find(&timers->ids, id);
        if (!timer) continue;
        *due = (DueTimer){timer->world, timer->options};
        if (timer->options.every_seconds > 0)
            schedule(timers, id, timer, timer->options.every_seconds);
        else
            timers_cancel(timers, id);
        return true;
    }
    return false;
}

/* Every timer has ended with its world. */
void timers_free(Timers *timers) {
    handles_free(&timers->ids);
    free(timers->schedule.items);
}
