/* One trial's talker, behind a link of its own. It talks, and is measured, during its turn. */
#pragma once

#include "bench/measure/talker.h"
#include "bench/realtime/wiring.h"
#include "bench/run/trial.h"

typedef struct Speaker {
    Talker talker;
    Trial *trial;
    const Timeline *timeline;
    Relay *link;
    Micros from, until;
    MeterReading first, last;
} Speaker;

/* NULL after a failure. */
Speaker *speaker_create(Trial *trial, const Setup *setup, const Timeline *timeline, Window turn,
                        Address server, Failure *failure);

void speaker_watch(Speaker *speaker, PollSet *set);
void speaker_serve(Speaker *speaker, const PollSet *set);

/* Gives the trial its measures, and frees the rest. */
void speaker_finish(Speaker *speaker);
