/* The last stages of a tick. Reliable messages always go. State goes to those whose turn it is, for
 * as long as the tick has time, so that the simulation keeps its speed. */
#pragma once

#include "server/sessions/sessions.h"

/* Lists the connections that are due, and asks can_see for each. This is the game's last part in a
 * tick. Returns the time at which send_due must stop giving turns. */
Micros prepare_views(Sessions *sessions, Micros tick_due_at);

/* Replicates and sends. It neither calls the game nor changes a world. */
void send_due(Sessions *sessions, Micros deadline);

void send_schema(Connection *connection);
void send_expiring(Connection *connection, SharedEvent *event);
void send_whole_outbox(Connection *connection);
bool has_unsent_messages(const Connection *connection);
