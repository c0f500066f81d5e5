/* Lines of bounded length from stdin, be it a pipe, a file or a terminal. */
#pragma once

#include "support/buffer.h"

#include <stdbool.h>

enum {
    /* Room for the largest command with every byte escaped. */
    LINE_BYTES_MAX = 32 * 1024
};

typedef struct Line {
    char *text; /* Trimmed, with a NUL after `length`; NULL when the line is too long. */
    size_t length;
    uint64_t number;
} Line;

typedef struct Lines {
    Buffer unread;      /* The owner frees it. */
    size_t taken_bytes; /* Of `unread`. */
    uint64_t count;
    bool skipping; /* The rest of a line that is too long. */
    bool ended;
    int error; /* The errno that ended it early. */
} Lines;

/* One read, which blocks unless console_wait said otherwise. Only when lines_next has no more. */
void lines_fill(Lines *lines);

/* The next line that is not blank. It lasts until the next fill. */
bool lines_next(Lines *lines, Line *line);
