#include "bench/run/agreement.h"

#include <math.h>

static Comparison compare(double real, double simulated) {
    double difference_percent = 100 * (real - simulated) / simulated;
    return (Comparison){real, simulated, difference_percent,
                        fabs(difference_percent) <= AGREEMENT_PERCENT};
}

Agreement agreement_of(const Trial *trial, Window window) {
    const Measures *real = &trial->senders[SENDER_FRESHET], *simulated = &trial->simulated;
    return (Agreement){compare(samples_summary(&real->delays_ms, window).p99,
                               samples_summary(&simulated->delays_ms, window).p99),
                       compare(real->down.total - real->down.undelivered,
                               simulated->down.total - simulated->down.undelivered)};
}
