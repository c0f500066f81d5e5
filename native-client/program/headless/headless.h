#pragma once

#include <freshet/client.h>

/* Sends the lines of stdin as commands and prints events as JSON. Returns the exit status. */
int headless_run(const FreshetClientOptions *options);
