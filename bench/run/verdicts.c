#include "bench/run/verdicts.h"

#include <stdio.h>

static void add(Verdicts *verdicts, const char *name, Verdict verdict) {
    snprintf(verdict.name, sizeof verdict.name, "%s", name);
    ARRAY_PUSH(*verdicts, verdict);
}

void judge_at_most(Verdicts *verdicts, const char *name, const char *unit, double measured,
                   double target) {
    add(verdicts, name, (Verdict){"", unit, measured, target, .met = measured <= target});
}

void judge_at_least(Verdicts *verdicts, const char *name, const char *unit, double measured,
                    double target) {
    add(verdicts, name,
        (Verdict){"", unit, measured, target, .at_least = true, .met = measured >= target});
}
