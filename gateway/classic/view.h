/* The two frames that a classic client understands. Both functions append to `out`. */
#pragma once

#include "native-client/replica/replica.h"

/* Every entity that has a label, as of `tick`. Returns whether any of them is on the move. */
bool view_write(Buffer *out, const Replica *replica, Tick tick);

void view_write_error(Buffer *out, const char *text);
