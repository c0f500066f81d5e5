/* One trial's observer in real time, native or a browser, behind a link of its own. */
#pragma once

#include "bench/realtime/browser.h"
#include "bench/realtime/reference.h"
#include "bench/run/trial.h"

typedef struct RealObserver RealObserver;

/* NULL after a failure. The reference tells it the truth from now on. */
RealObserver *real_observer_create(Trial *trial, const Setup *setup, Reference *reference,
                                   Address to, Failure *failure);

void real_observer_watch(RealObserver *real, PollSet *set);
void real_observer_serve(RealObserver *real, const PollSet *set);
void real_observer_end_warm_up(RealObserver *real);
void real_observer_end(RealObserver *real);

/* A lost connection is a measurement, but a refused login leaves nothing to measure. */
bool real_observer_is_admitted(const RealObserver *real, Failure *failure);

/* Gives the trial its measures, and frees the rest. It takes a while, so nothing may be timed
 * afterwards. */
void real_observer_finish(RealObserver *real);
