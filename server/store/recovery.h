/* Taking over from a process that has fallen silent. Any number may do it at once, or again. */
#pragma once

#include "server/store/journal.h"
#include "server/store/records.h"

/* Afterwards the holder can commit nothing, and every record has all that it did commit. */
bool recover_from(InstanceId holder, Journal *journal, Records *records, Failure *failure);
