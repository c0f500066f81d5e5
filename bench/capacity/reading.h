/* Every counter of a row at one moment. Its figures are the differences between two. */
#pragma once

#include "bench/capacity/plan.h"
#include "bench/capacity/usage.h"
#include "bench/swarm/lean_bot.h"
#include "support/address.h"

/* The processes to read. 0 is none. */
typedef struct Subjects {
    pid_t server, gateway, bots, probes;
    Address admin; /* The server's. */
} Subjects;

typedef struct Reading {
    Micros at, machine_busy;
    Micros load_cpu; /* Ours, and that of the bots' processes. */
    ProcessUsage server, gateway;
    Buffer metrics;
    SwarmTally swarm; /* The caller's to fill in. */
} Reading;

bool reading_take(Reading *reading, const Subjects *subjects, Failure *failure);

/* Sets every figure. Those that two readings do not give become NaN. */
void row_take_figures(Row *row, Reading *first, Reading *last);
