#include "native-client/replica/ramps.h"

#include "support/numbers.h"

enum {
    RAMPS_MAX = 4096
};

void ramps_add(Ramps *ramps, Ramp ramp, Tick render_tick) {
    size_t kept = 0;
    for (size_t i = 0; i < ramps->count; i++) {
        Ramp earlier = ramps->items[i];
        if (earlier.field == ramp.field && ticks_since(earlier.end, ramp.start) > 0)
            ramp.start = earlier.end;
        if (ticks_since(earlier.end, render_tick) > 0) ramps->items[kept++] = earlier;
    }
    ramps->count = kept;
    if (kept < RAMPS_MAX) ARRAY_PUSH(*ramps, ramp);
}

void ramps_draw(const Ramps *ramps, FreshetValue *fields, Moment at) {
    for (size_t i = ramps->count; i--;) {
        const Ramp *ramp = &ramps->items[i];
        Moment start = moment_of(ramp->start, at), end = moment_of(ramp->end, at);
        if (end <= at) return;
        double share = at <= start ? 0 : (at - start) / (end - start);
        double number = ramp->from + (ramp->to - ramp->from) * share;
        FreshetValue *field = &fields[ramp->field];
        if (field->type == FRESHET_INT) field->as.integer = llround(number);
        if (field->type == FRESHET_NUMBER) field->as.number = number;
    }
}
