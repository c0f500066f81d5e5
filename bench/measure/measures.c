#include "bench/measure/measures.h"

void measures_free(Measures *measures) {
    free(measures->delays_ms.items);
    free(measures->position_errors.items);
}

void command_measures_free(CommandMeasures *measures) {
    free(measures->up_delays_ms.items);
    free(measures->down_delays_ms.items);
}
