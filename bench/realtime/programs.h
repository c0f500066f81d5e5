/* The processes behind one workload. Zero has none. */
#pragma once

#include "bench/process/child.h"
#include "bench/run/trial.h"

typedef struct Programs {
    Child server, bots, gateway;
    Address server_address, gateway_address;
    Address detour; /* To the server, for observers: `via`, or the server itself. */
} Programs;

/* Returns once every bot is playing. Call programs_stop after a failure too. */
bool programs_start(Programs *programs, const Setup *setup, const Workload *workload,
                    bool with_events, bool with_gateway, Failure *failure);
bool programs_are_running(Programs *programs, Failure *failure);
void programs_stop(Programs *programs);

/* Where the far end of the link of a trial's observer leads. */
Address programs_entrance(const Programs *programs, const Trial *trial);
