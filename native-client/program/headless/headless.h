#pragma once

#include "native-client/program/settings.h"

/* Sends the lines of stdin as commands and prints events as JSON. Returns the exit status. */
int headless_run(const Settings *settings);
