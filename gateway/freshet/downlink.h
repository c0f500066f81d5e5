/* The server's messages as JSON frames. Each function appends to `out`. */
#pragma once

#include "protocol/schema.h"

/* ["name", item, ...] */
void downlink_write_message(Buffer *out, MessageType type, Items items);

/* An event, with its name in place of its index. */
void downlink_write_event(Buffer *out, const Schema *schema, Items items);

/* A sync, with the packed records spelled out. Writes nothing if they cannot be read. */
bool downlink_write_sync(Buffer *out, const Schema *schema, Items items, Arena *arena);
