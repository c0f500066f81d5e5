#include "server/sessions/send_schedule.h"

#include "support/numbers.h"

/* The unit of cost is one entity in view. */
enum {
    EMPTY_TURN_COST = 32,
    ENTERING_COST = 3
};

void send_schedule_add(SendSchedule *schedule, void *client) {
    ARRAY_PUSH(schedule->all, (ScheduledSend){SEND_AT_ONCE, schedule->virtual_time, client});
}

void send_schedule_expect_new_view(SendSchedule *schedule, size_t index) {
    schedule->all.items[index].place = schedule->virtual_time + schedule->new_view_cost;
}

static int compare_places(const void *left, const void *right) {
    const ScheduledSend *a = left, *b = right;
    return (a->place > b->place) - (a->place < b->place);
}

static void list_due(SendSchedule *schedule, Stamp first, Stamp last) {
    for (size_t i = 0; i < schedule->all.count; i++) {
        const ScheduledSend *send = &schedule->all.items[i];
        if (send->tick >= first && send->tick <= last) ARRAY_PUSH(schedule->due, *send);
    }
}

/* While only a few are late, it is enough that they go first. Sorting would add to the load. */
void send_schedule_begin_tick(SendSchedule *schedule, Stamp tick) {
    schedule->due.count = 0;
    list_due(schedule, SEND_AT_ONCE, tick - 1);
    list_due(schedule, tick, tick);
    if (schedule->far_behind && schedule->due.count)
        qsort(schedule->due.items, schedule->due.count, sizeof(ScheduledSend), compare_places);
}

void send_schedule_charge(SendSchedule *schedule, size_t index, TurnWork work) {
    size_t entered = work.entities_after - MIN(work.entities_before, work.entities_after);
    double cost = (double)(EMPTY_TURN_COST + work.entities_after + ENTERING_COST * entered);
    if (work.view_is_new) schedule->new_view_cost = cost;
    schedule->virtual_time += cost / (double)schedule->due.count;
    schedule->all.items[index].place = schedule->virtual_time + cost;
}

void send_schedule_end_tick(SendSchedule *schedule, size_t put_off_count) {
    schedule->far_behind = 3 * put_off_count > schedule->due.count;
}

void send_schedule_free(SendSchedule *schedule) {
    free(schedule->all.items);
    free(schedule->due.items);
}
