/* The pieces that the benchmarks' JSON is made of. They last until it is written. */
#pragma once

#include "bench/measure/samples.h"
#include "support/buffer.h"

#include <freshet/value.h>

/* A name may be NULL, for an item of a list. */
FreshetValue number(const char *name, double value); /* To four decimals. NaN prints as null. */
FreshetValue text(const char *name, const char *value);
#define null(name) text(name, NULL)
FreshetValue figures(const char *name, Summary found);
FreshetValue object(const char *name, FreshetValue members);
#define OBJECT(name, ...) object(name, FRESHET_STRUCT_OF(__VA_ARGS__))

FreshetValue *json_items(size_t count);

/* Each writes one line, and frees all pieces. */
void json_finish(Buffer *out, FreshetValue value);
void json_print(FreshetValue value);
