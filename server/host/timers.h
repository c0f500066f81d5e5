/* The game's timers, in ticks. Zero has none. */
#pragma once

#include "server/world/handles.h"
#include "support/heap.h"

#include <freshet/game.h>

typedef struct Timers {
    Handles ids;
    Heap schedule;
    uint32_t scheduled;
} Timers;

/* 0 when there are too many. */
uint64_t timers_start(Timers *timers, FreshetWorld world, const FreshetTimerOptions *options);
void timers_cancel(Timers *timers, uint64_t id);
void timers_run(Timers *timers, FreshetServer *server);
void timers_free(Timers *timers);
