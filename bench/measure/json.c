#include "bench/measure/json.h"

#include "protocol/values/json.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

static Arena pieces;

FreshetValue number(const char *name, double value) {
    return freshet_named(name, freshet_number(round(value * 1e4) / 1e4));
}

FreshetValue text(const char *name, const char *value) {
    return freshet_named(name,
                         freshet_string(value ? arena_copy(&pieces, value, strlen(value)) : NULL));
}

FreshetValue figures(const char *name, Summary found) {
    return OBJECT(name, number("count", (double)found.count), number("mean", found.mean),
                  number("p50", found.p50), number("p99", found.p99), number("max", found.max));
}

FreshetValue object(const char *name, FreshetValue members) {
    members.as.items =
        memcpy(json_items(members.length), members.as.items, members.length * sizeof members);
    return freshet_named(name, members);
}

FreshetValue *json_items(size_t count) {
    return arena_allocate(&pieces, count, sizeof(FreshetValue));
}

void json_finish(Buffer *out, FreshetValue value) {
    json_write(out, value);
    buffer_append_text(out, "\n");
    arena_free(&pieces);
}

void json_print(FreshetValue value) {
    Buffer out = {0};
    json_finish(&out, value);
    fputs(buffer_text(&out), stdout);
    buffer_free(&out);
}
