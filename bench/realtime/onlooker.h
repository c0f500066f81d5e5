/* One trial's observer, native or a browser, behind a link of its own. */
#pragma once

#include "bench/realtime/browser.h"
#include "bench/realtime/reference.h"
#include "bench/run/trial.h"

typedef struct Onlooker Onlooker;

/* NULL after a failure. The reference tells it the truth from now on. */
Onlooker *onlooker_create(Trial *trial, const Setup *setup, Reference *reference, Address to,
                          Failure *failure);

void onlooker_watch(Onlooker *onlooker, PollSet *set);
void onlooker_serve(Onlooker *onlooker, const PollSet *set);
void onlooker_end_warm_up(Onlooker *onlooker);
void onlooker_end(Onlooker *onlooker);

/* A lost connection is a measurement, but a refused login leaves nothing to measure. */
bool onlooker_is_admitted(const Onlooker *onlooker, Failure *failure);

/* Gives the trial its measures, and frees the rest. It takes a while, so nothing may be timed
 * afterwards. */
void onlooker_finish(Onlooker *onlooker);
