#pragma once

#include <freshet/client.h>

/* Plays in a window until it is closed. Returns the exit status. A NULL font and a scale of 0 are
 * left to the system. */
int window_run(const FreshetClientOptions *options, const char *font_path, double scale);
