#include "server/sessions/tally.h"

#include "support/program/metrics.h"

#include <string.h>

void tally_code(CodeCounts *counts, const char *code) {
    for (size_t i = 0; i < CODES_MAX; i++) {
        if (!counts->codes[i]) counts->codes[i] = code;
        if (strcmp(counts->codes[i], code) != 0) continue;
        counts->counts[i]++;
        return;
    }
}

void tally_write(Buffer *out, const char *name, const char *help, const CodeCounts *counts) {
    metrics_heading(out, name, "counter", help);
    for (size_t i = 0; i < CODES_MAX && counts->codes[i]; i++)
        metrics_sample(out, name, "code", counts->codes[i], (double)counts->counts[i]);
}
