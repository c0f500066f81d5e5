/* What has happened since the start, for the operator. */
#pragma once

#include "support/buffer.h"

enum {
    CODES_MAX = 32
};

typedef struct CodeCounts {
    const char *codes[CODES_MAX]; /* As they first came up. */
    uint64_t counts[CODES_MAX];
} CodeCounts;

typedef struct Tally {
    uint64_t overloaded_ticks, turns_put_off;
    uint64_t errors; /* Messages that were answered with an error, and never reached the game. */
    CodeCounts refusals, closes;
} Tally;

/* `code` is a constant, and never a peer's own text. */
void tally_code(CodeCounts *counts, const char *code);

/* As a metric with the label "code". */
void tally_write(Buffer *out, const char *name, const char *help, const CodeCounts *counts);
