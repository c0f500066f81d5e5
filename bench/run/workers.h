/* Trials in virtual time, several at once. Each has a process of its own, so none can affect
 * another, and the figures do not depend on how many run together. */
#pragma once

#include "bench/run/trial.h"
#include "support/failure.h"

/* A stop signal is a failure. */
bool plan_run_virtual(Plan *plan, size_t jobs, Failure *failure);
