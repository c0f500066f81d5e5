#include "server/sessions/send_schedule.h"

#include "support/numbers.h"

#include <math.h>

/* The unit of cost is one entity in view. */
enum {
    EMPTY_TURN_COST = 32,
    ENTERING_COST = 3
};

enum {
    FRONT_COUNT_MIN = 1024, /* One short tick must not hold the next one back. */
    PLACES_SAMPLED = 128
};

void send_schedule_add(SendSchedule *schedule, void *client) {
    ARRAY_PUSH(schedule->all,
               (ScheduledSend){SEND_AT_ONCE, schedule->virtual_time, .client = client});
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

/* About `count` of those that are due have this place or a lower one. */
static double place_of_nth(const SendSchedule *schedule, size_t count) {
    if (count >= schedule->due.count) return INFINITY;
    ScheduledSend sample[PLACES_SAMPLED];
    for (size_t i = 0; i < PLACES_SAMPLED; i++)
        sample[i] = schedule->due.items[i * schedule->due.count / PLACES_SAMPLED];
    qsort(sample, PLACES_SAMPLED, sizeof *sample, compare_places);
    return sample[count * PLACES_SAMPLED / schedule->due.count].place;
}

/* Sorting and visiting all who wait would take the time that they wait for, and so keep an overload
 * going after its cause. So the front has only twice as many as the last tick could serve. */
static void choose_front(SendSchedule *schedule) {
    double place_max = place_of_nth(schedule, MAX(2 * schedule->given_count, FRONT_COUNT_MIN));
    ScheduledSend *due = schedule->due.items;
    size_t front = 0, kept = 0;
    for (size_t i = 0; i < schedule->due.count; i++) {
        ScheduledSend send = due[i];
        if (send.place <= place_max) {
            due[kept++] = due[front];
            due[front++] = send;
        } else if (!send.awaits_only_turn || send.tick == SEND_AT_ONCE) {
            due[kept++] = send;
        }
    }
    qsort(due, front, sizeof *due, compare_places);
    schedule->front_count = front;
    schedule->left_out_count = schedule->due.count - kept;
    schedule->due.count = kept;
}

static size_t waiting_count(const SendSchedule *schedule) {
    return schedule->due.count + schedule->left_out_count;
}

/* While only a few are late, it is enough that they go first. Sorting would add to the load. */
void send_schedule_begin_tick(SendSchedule *schedule, Stamp tick) {
    schedule->due.count = 0;
    list_due(schedule, SEND_AT_ONCE, tick - 1);
    list_due(schedule, tick, tick);
    schedule->front_count = schedule->due.count;
    schedule->left_out_count = 0;
    if (schedule->far_behind && schedule->due.count) choose_front(schedule);
}

void send_schedule_charge(SendSchedule *schedule, size_t index, TurnWork work) {
    size_t entered = work.entities_after - MIN(work.entities_before, work.entities_after);
    double cost = (double)(EMPTY_TURN_COST + work.entities_after + ENTERING_COST * entered);
    if (work.view_is_new) schedule->new_view_cost = cost;
    schedule->virtual_time += cost / (double)waiting_count(schedule);
    schedule->all.items[index].awaits_only_turn = false;
    schedule->all.items[index].place = schedule->virtual_time + cost;
}

void send_schedule_end_tick(SendSchedule *schedule, size_t given_count, size_t put_off_count) {
    schedule->given_count = given_count;
    schedule->far_behind = 3 * put_off_count > waiting_count(schedule);
}

void send_schedule_free(SendSchedule *schedule) {
    free(schedule->all.items);
    free(schedule->due.items);
}
