/* An entity's smoothed fields, on the timeline of its pose. Zero holds none. */
#pragma once

#include "native-client/replica/server_clock.h"
#include "support/memory.h"

/* A field goes steadily from one value to the next, and gets there at the tick of its packet. */
typedef struct Ramp {
    size_t field;
    Tick start, end;
    double from, to;
} Ramp;

typedef ARRAY(Ramp) Ramps; /* In the order of their ends. */

/* The ramp starts no earlier than the field's last ends. Those that ended by `render_tick` go. */
void ramps_add(Ramps *ramps, Ramp ramp, Tick render_tick);

/* Takes the newest values, and sets back those that have not been reached at `at`. */
void ramps_draw(const Ramps *ramps, FreshetValue *fields, Moment at);
