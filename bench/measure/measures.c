#include "bench/measure/measures.h"

#include <math.h>

uint32_t measures_event_faults(const Measures *measures) {
    return measures->events[EVENTS_RELIABLE].faults + measures->events[EVENTS_EXPIRING].faults +
           measures->disconnects;
}

double events_arrived_percent(const EventMeasures *events) {
    return events->sent ? 100.0 * events->arrived / events->sent : NAN;
}

void measures_free(Measures *measures) {
    free(measures->delays_ms.items);
    free(measures->position_errors.items);
    for (EventClass each = 0; each < EVENT_CLASSES; each++)
        free(measures->events[each].delays_ms.items);
}
