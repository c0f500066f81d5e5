#pragma once

#include "bench/run/trial.h"
#include "support/failure.h"

/* Runs one trial in virtual time, and fills in its measures: only `simulated`, if the setup is for
 * real time. */
bool trial_run_virtual(Trial *trial, const Setup *setup, Failure *failure);
