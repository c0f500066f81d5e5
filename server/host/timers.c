#include "server/host/timers.h"

#include <math.h>

/* A key is the tick above a counter, so that timers of one tick run in the order of their start. */
enum {
    ORDER_BITS = 20
};

typedef struct Timer {
    FreshetWorld world;
    FreshetTimerOptions options;
    double due_tick; /* With its fraction, so that a repeating timer does not drift. */
} Timer;

static void schedule(Timers *timers, uint64_t id, Timer *timer, double seconds) {
    timer->due_tick += fmax(seconds * FRESHET_TICKS_PER_SECOND, 1);
    uint64_t order = timers->scheduled++ % (1 << ORDER_BITS);
    heap_push(&timers->schedule,
              (HeapEntry){(uint64_t)llround(timer->due_tick) << ORDER_BITS | order, id});
}

uint64_t timers_start(Timers *timers, FreshetWorld world, const FreshetTimerOptions *options) {
    Timer *timer = NEW(Timer);
    *timer = (Timer){world, *options, (double)freshet_tick(world.server)};
    uint64_t id = handles_add(&timers->ids, timer);
    if (id)
        schedule(timers, id, timer,
                 options->after_seconds > 0 ? options->after_seconds : options->every_seconds);
    else
        free(timer);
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
    if (timer) handles_remove(&timers->ids, id);
    free(timer);
    if (timers->schedule.count > 2 * timers->ids.by_index.count) drop_cancelled(timers);
}

static bool has_lost_its_subject(const Timer *timer) {
    const FreshetTimerOptions *options = &timer->options;
    return !freshet_world_exists(timer->world) ||
           (options->entity.id && !freshet_entity_exists(options->entity)) ||
           (options->player.id && !freshet_player_exists(options->player));
}

void timers_run(Timers *timers, FreshetServer *server) {
    while (timers->schedule.count &&
           timers->schedule.items[0].key >> ORDER_BITS <= freshet_tick(server)) {
        uint64_t id = heap_pop(&timers->schedule).value;
        Timer *timer = handles_find(&timers->ids, id);
        if (!timer) continue;
        Timer fired = *timer; /* Its callback may cancel it. */
        bool lapsed = has_lost_its_subject(timer);
        if (lapsed || timer->options.every_seconds == 0)
            timers_cancel(timers, id);
        else
            schedule(timers, id, timer, timer->options.every_seconds);
        if (!lapsed) fired.options.run(fired.world, &fired.options);
    }
}

void timers_free(Timers *timers) {
    while (timers->schedule.count) timers_cancel(timers, heap_pop(&timers->schedule).value);
    handles_free(&timers->ids);
    free(timers->schedule.items);
}
