/* The order of turns among more clients than a tick can serve. */
#include "server/sessions/send_schedule.h"
#include "tests/helpers/check.h"

enum {
    CLIENTS = 10000,
    TURNS_IN_A_TICK = 400
};

static SendSchedule schedule;
static unsigned turns_of[CLIENTS];
static Stamp tick;

static size_t index_of(const ScheduledSend *send) {
    return (size_t)((unsigned *)send->client - turns_of);
}

/* Each wants a turn in every tick, and has no messages. */
static void run_ticks(size_t count, size_t turns_max) {
    while (count--) {
        send_schedule_begin_tick(&schedule, ++tick);
        size_t given = MIN(schedule.front_count, turns_max);
        for (size_t i = 0; i < schedule.due.count; i++) {
            size_t index = index_of(&schedule.due.items[i]);
            schedule.all.items[index].tick = tick;
            schedule.all.items[index].awaits_only_turn = true;
            if (i >= given) continue;
            send_schedule_charge(&schedule, index, (TurnWork){20, 20});
            turns_of[index]++;
        }
        send_schedule_end_tick(&schedule, given, CLIENTS - given);
    }
}

static void overload(void) {
    for (size_t i = 0; i < CLIENTS; i++) send_schedule_add(&schedule, &turns_of[i]);
    run_ticks(50, TURNS_IN_A_TICK);
}

static void finish(void) {
    send_schedule_free(&schedule);
}

TestSuite(send_schedule, .init = overload, .fini = finish);

Test(send_schedule, a_tick_visits_few_of_those_who_wait_and_still_serves_all_alike) {
    memset(turns_of, 0, sizeof turns_of);
    for (int i = 0; i < 250; i++) {
        run_ticks(1, TURNS_IN_A_TICK);
        assert_between(schedule.due.count, TURNS_IN_A_TICK, 0.25 * CLIENTS);
        assert_int(schedule.due.count + schedule.left_out_count, CLIENTS);
    }
    for (size_t i = 0; i < CLIENTS; i++) assert_between(turns_of[i], 9, 11);
}

Test(send_schedule, one_with_a_message_is_visited_from_the_back_of_the_queue) {
    size_t woken = index_of(&schedule.due.items[0]), blocked = index_of(&schedule.due.items[1]);
    schedule.all.items[woken].awaits_only_turn = true;
    schedule.all.items[woken].tick = SEND_AT_ONCE;
    schedule.all.items[blocked].awaits_only_turn = false;
    send_schedule_begin_tick(&schedule, ++tick);
    size_t visited = 0;
    for (size_t i = schedule.front_count; i < schedule.due.count; i++)
        visited += index_of(&schedule.due.items[i]) == woken ||
                   index_of(&schedule.due.items[i]) == blocked;
    assert_int(visited, 2);
}

Test(send_schedule, all_are_served_within_a_few_ticks_of_there_being_time) {
    run_ticks(6, CLIENTS);
    assert_int(schedule.given_count, CLIENTS);
}
