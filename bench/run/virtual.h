/* Trials in virtual time. They share nothing, so no figure depends on how many run together. */
#pragma once

#include "bench/run/trial.h"

/* Fills in its measures: only `simulated`, if the setup is for real time. */
bool trial_run_virtual(Trial *trial, const Setup *setup, Failure *failure);

/* On `jobs` threads. A stop signal is a failure. */
bool plan_run_virtual(Plan *plan, size_t jobs, Failure *failure);
