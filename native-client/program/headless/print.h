/* Events on stdout: one JSON object a line, flushed at once. */
#pragma once

#include <freshet/client.h>

/* `first_welcome` tells a login from the return after a reconnection. */
void print_event(FreshetClient *client, const FreshetEvent *event, bool first_welcome);
void print_error(const char *code, const char *message);
void print_bad_line(uint64_t line_number, const char *message);
