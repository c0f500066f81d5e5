/* Links that nobody has tuned for, drawn from a seed. */
#pragma once

#include "testkit/link/link.h"

/* From 8 kbit/s to 10 Mbit/s and from 10 to 2,000 ms, with any mix of jitter, loss, a short queue,
 * a slow uplink and a download beside it. Every figure is whole, so flags can name the same link.
 */
LinkOptions link_from_seed(uint64_t seed);
