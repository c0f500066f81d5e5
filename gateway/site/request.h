/* The parts of a request that say which file is wanted, and in what form. All are untrusted. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct Target {
    char path[PATH_MAX];  /* Decoded. It starts with a slash. */
    const char *raw_path; /* In the request's text, with one slash in front. It ends at `query`. */
    const char *query;    /* With its "?", or empty. */
} Target;

typedef enum RangeKind {
    RANGE_WHOLE,
    RANGE_PART,
    RANGE_OUTSIDE
} RangeKind;

typedef struct Range {
    RangeKind kind;
    uint64_t start, size_bytes;
} Range;

/* False if no file can have this path. A "%" that starts no escape stands for itself. */
bool request_target(const char *text, Target *target);

/* Anything but one well-formed range asks for the whole file. */
Range request_range(const char *header, uint64_t file_bytes);

bool request_takes_gzip(const char *accept_encoding);
