/* Which of a flow's events reached a client, and when. Set `flow`, and zero the rest. */
#pragma once

#include "bench/battle/load.h"
#include "bench/measure/ledger.h"
#include "bench/measure/measures.h"

typedef struct LoggedEvent {
    uint64_t number;
    Micros at;
} LoggedEvent;

typedef struct EventLog {
    EventFlow flow;
    ARRAY(LoggedEvent) arrivals;
    uint64_t next_number; /* 0 until the first has come. */
    bool may_skip;        /* A reset has announced the next gap. */
    uint32_t skipped, out_of_order;
} EventLog;

void event_log_on_event(EventLog *events, uint64_t number, Micros now);
void event_log_on_reset(EventLog *events);

/* Frees the rest. Not `taken` if the flow sends nothing. */
EventMeasures event_log_finish(EventLog *events, EventClass kind, const Timeline *timeline);
