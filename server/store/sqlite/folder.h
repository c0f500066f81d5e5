#pragma once

#include "support/failure.h"

/* Creates the folder if need be, and holds it against other servers until the descriptor that it
 * returns is closed. The kernel does that for a process that is killed. -1 after a failure. */
int folder_lock(const char *path, Failure *failure);
