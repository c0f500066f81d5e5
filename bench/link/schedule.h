/* What a link's options mean at a given moment. */
#pragma once

#include "bench/link/link.h"

/* With every default filled in. */
LinkConditions schedule_conditions(const LinkOptions *options, LinkDirection direction, Micros now);

/* The first moment after `now` at which the conditions may differ, or NEVER. */
Micros schedule_next_change(const LinkOptions *options, Micros now);
