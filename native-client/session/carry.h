/* What a player has under way when the schema changes, as between zones of two releases. Members
 * travel by position, and the new schema may have them in another order. */
#pragma once

#include "protocol/schema.h"
#include "support/containers/queue.h"

/* Writes each command's structs as maps, which a server reads by name. */
void carry_commands(Queue *commands, const Schema *from);

/* `input` owns a conformed value or none. What no longer fits is let go. */
void carry_input(FreshetValue *input, const Schema *to);
