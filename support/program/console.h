/* A program's arguments and its standard streams, alike on every system. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Call it first. From then on the arguments, Freshet's variables and the streams are UTF-8, and a
 * line ends in \n alone. Returns the arguments, whose number it may change. */
char **console_start(int *argc, char **argv);

/* False if there is no stdin. Call it before any socket is opened, which could take its number. */
bool console_open_input(void);

/* Waits for stdin or the socket, which may be -1. True if console_read would not block. */
bool console_wait(int64_t socket, int timeout_ms);

/* As read() does. */
ptrdiff_t console_read(void *bytes, size_t capacity_bytes);
