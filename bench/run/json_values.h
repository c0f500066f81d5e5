/* The pieces that the benchmarks' JSON is made of. NaN prints as null. */
#pragma once

#include "bench/measure/samples.h"
#include "support/arena.h"

#include <freshet/value.h>
#include <math.h>
#include <string.h>

/* Values are built in an arena, since they outlive the functions that make them. */
static inline FreshetValue keep(Arena *arena, FreshetValue value) {
    FreshetValue *items = arena_allocate(arena, value.length, sizeof *items);
    value.as.items = memcpy(items, value.as.items, value.length * sizeof *items);
    return value;
}

#define OBJECT(arena, name, ...) freshet_named(name, keep(arena, FRESHET_STRUCT_OF(__VA_ARGS__)))

static inline FreshetValue rounded(double number) {
    return freshet_number(round(number * 1e4) / 1e4);
}

static inline FreshetValue number(const char *name, double value) {
    return freshet_named(name, rounded(value));
}

static inline FreshetValue text(const char *name, const char *value) {
    return freshet_named(name, freshet_string(value));
}

static inline FreshetValue figures_of(Arena *arena, const char *name, Summary found) {
    return OBJECT(arena, name, number("count", (double)found.count), number("mean", found.mean),
                  number("p50", found.p50), number("p99", found.p99), number("max", found.max));
}
