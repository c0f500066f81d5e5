/* The game's timers, in ticks. Set the tick rate, and zero the rest. */
#pragma once

#include "server/world/entity.h"
#include "server/world/handles.h"
#include "support/containers/heap.h"

#include <freshet/game.h>

enum {
    TIMER_SUBJECTS = 3 /* A world, an entity and a player. */
};

/* Each subject heads a list of the timers that end with it. */
typedef struct TimerLink TimerLink;

typedef struct Timers {
    uint32_t tick_rate;
    Handles ids;
    Heap schedule;
    size_t count;
    uint32_t scheduled;
} Timers;

/* It is a copy, since the timer's callback may cancel the timer. */
typedef struct DueTimer {
    FreshetWorld world;
    FreshetTimerOptions options;
} DueTimer;

/* 0 when there are too many. Any of the subjects' lists may be NULL. */
uint64_t timers_start(Timers *timers, FreshetWorld world, const FreshetTimerOptions *options,
                      Stamp now, TimerLink **subjects[TIMER_SUBJECTS]);
void timers_cancel(Timers *timers, uint64_t id);
void timers_cancel_all(Timers *timers, TimerLink **subject);
bool timers_take_due(Timers *timers, Stamp now, DueTimer *due);
void timers_free(Timers *timers);
