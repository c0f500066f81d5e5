/* Taking over from processes that have fallen silent. Any number may do it at once, or again.
 *
 * A login needs only its own key, so that comes straight from the fenced journal. The other keys
 * follow when there is time, and the journal stays until they all have. */
#pragma once

#include "server/store/nats/journal.h"
#include "server/store/nats/records.h"

typedef struct Recovery {
    InstanceId holder;
    Queue entries; /* Of its journal. Empty once that is trimmed. */
    Batch newest;
    size_t restored_count;
} Recovery;

typedef struct Recoveries {
    Journal *journal;
    Records *records;
    ARRAY(Recovery) list; /* From the oldest. */
} Recoveries;

/* Afterwards the holder can commit nothing. */
bool recoveries_begin(Recoveries *recoveries, InstanceId holder, Failure *failure);

/* False unless the record's holder is being recovered. Gives it the last value that was committed.
 */
bool recoveries_update(const Recoveries *recoveries, Space space, const char *key,
                       LeasedRecord *record);

/* Restores one record. False if there is none, or after a failure. */
bool recoveries_advance(Recoveries *recoveries);
void recoveries_free(Recoveries *recoveries);
