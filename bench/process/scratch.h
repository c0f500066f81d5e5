/* Temporary folders for the programs that a benchmark starts. They go when this process exits. */
#pragma once

#include "support/files.h"

/* The folder that holds all the others. */
bool scratch_root(Path *folder, Failure *failure);

/* A new, empty folder. */
bool scratch_make(Path *folder, Failure *failure);
