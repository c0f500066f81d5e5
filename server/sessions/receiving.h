/* The first stage of a tick: from what clients send to entries in the inbox. */
#pragma once

#include "server/sessions/sessions.h"

/* Handles one message or event, and returns false if there was none. What it adds to the inbox
 * borrows from the decoder, so the inbox must be applied before the next call. */
bool receive_next(Sessions *sessions);
void receive_event(Sessions *sessions, const TransportEvent *event);
