/* One trial's talker, behind a link of its own. It talks, and is measured, during its turn. */
#pragma once

#include "bench/measure/talker.h"
#include "bench/realtime/wiring.h"
#include "bench/run/trial.h"

typedef struct RealTalker {
    Talker talker;
    Trial *trial;
    const Timeline *timeline;
    Relay *link;
    Micros from, until;
    MeterReading first, last;
} RealTalker;

/* NULL after a failure. */
RealTalker *real_talker_create(Trial *trial, const Setup *setup, const Timeline *timeline,
                               Window turn, Address server, Failure *failure);

void real_talker_watch(RealTalker *real, PollSet *set);
void real_talker_serve(RealTalker *real, const PollSet *set);

/* Gives the trial its measures, and frees the rest. */
void real_talker_finish(RealTalker *real);
