#include "server/host/tally.h"

#include <string.h>

void tally_code(CodeCounts *counts, const char *code) {
    for (size_t i = 0; i < CODES_MAX; i++) {
        if (!counts->codes[i]) counts->codes[i] = code;
        if (strcmp(counts->codes[i], code) != 0) continue;
        counts->counts[i]++;
        return;
    }
}
