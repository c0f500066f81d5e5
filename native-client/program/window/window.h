#pragma once

#include "native-client/program/settings.h"

/* Plays in a window until it is closed. Returns the exit status. */
int window_run(const Settings *settings);
