/* Makes room in a NATS that takes no more puts, and so no checkpoint and no fence either.
 *
 * A write is obsolete once later ones of the same journal have replaced all its keys, or once it
 * has been abandoned. No recovery can tell that it is gone, so anybody may erase it at any time. */
#pragma once

#include "server/store/nats/journal.h"

/* Goes through the journals of all processes. */
void journal_compact(Journal *journal);
