/* The server's messages as freshet.v1 frames. Both functions append to `out`. */
#pragma once

#include "protocol/schema.h"

/* ["name", item, ...] */
void downlink_write_message(Buffer *out, MessageType type, Items items);

/* The same, with the packed records spelled out. Writes nothing if they cannot be read. */
bool downlink_write_sync(Buffer *out, const Schema *schema, Items items, Arena *arena);
