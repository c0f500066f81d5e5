/* Which clients a tick serves, and in what order. Zero has no clients.
 *
 * When a tick runs out of time, fair queueing shares that time equally. Clients with like views
 * slow down alike, and a crowd on one spot does not take the turns of those who are elsewhere. */
#pragma once

#include "server/world/entity.h"

#define SEND_AT_ONCE ((Stamp)0)

/* It is kept apart from the client, so that a tick does not read the idle ones. */
typedef struct ScheduledSend {
    Stamp tick;   /* When the client next needs serving, or SEND_AT_ONCE. */
    double place; /* In virtual time. Under overload the lowest goes first. */
    void *client;
    bool awaits_only_turn; /* Its turn has come, and no message waits. Waking it overrides this. */
} ScheduledSend;

typedef struct SendSchedule {
    ARRAY(ScheduledSend) all;
    ARRAY(ScheduledSend) due; /* In this tick, in the order of serving. */
    size_t front_count;       /* Only so many of `due` may have a turn. */
    size_t left_out_count;    /* They are due too, but await only a turn and are not in front. */
    size_t given_count;       /* Turns in the last tick. */
    double virtual_time;      /* The cost served so far to each that was due. */
    double new_view_cost;     /* Of the latest first turn in a world. */
    bool far_behind;          /* The last tick had no time for a third of those that were due. */
} SendSchedule;

/* What a turn had to do. */
typedef struct TurnWork {
    size_t entities_before, entities_after; /* In view. */
    bool view_is_new;
} TurnWork;

/* It gets the next index in `all`. */
void send_schedule_add(SendSchedule *schedule, void *client);

/* A first view is costly, so a newcomer queues behind those who are playing. */
void send_schedule_expect_new_view(SendSchedule *schedule, size_t index);

void send_schedule_begin_tick(SendSchedule *schedule, Stamp tick);
void send_schedule_charge(SendSchedule *schedule, size_t index, TurnWork work);
void send_schedule_end_tick(SendSchedule *schedule, size_t given_count, size_t put_off_count);
void send_schedule_free(SendSchedule *schedule);
