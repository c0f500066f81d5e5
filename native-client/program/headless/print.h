/* Events on stdout: one JSON object a line, flushed at once. */
#pragma once

#include <freshet/client.h>

/* A welcome is printed as `welcome_name`, which tells a login from a return or an arrival. */
void print_event(FreshetClient *client, const FreshetEvent *event, const char *welcome_name);
void print_error(const char *code, const char *message);
void print_failed_line(uint64_t line_number, const char *code, const char *message);
