#include "support/failure.h"
#include "support/random.h"
#include "support/rate_limit.h"
#include "tests/helpers/check.h"

static int take_all(RateLimit *limit, Micros now) {
    int taken = 0;
    while (rate_limit_take(limit, now)) taken++;
    return taken;
}

Test(limits, a_bucket_starts_full_and_refills_up_to_its_burst) {
    RateLimit limit = rate_limit(100, 512);
    assert_int(take_all(&limit, 0), 512);
    assert_int(take_all(&limit, MILLIS(9)), 0);
    assert_int(take_all(&limit, MILLIS(255)), 25);
    assert_int(take_all(&limit, SECONDS(30 * 86400)), 512);
}

Test(limits, a_poll_timeout_never_wakes_early_or_overflows) {
    assert_int(clock_timeout_ms(1001, 0), 2);
    assert_int(clock_timeout_ms(LONG_AGO, 0), 0);
    assert_int(clock_timeout_ms(NEVER, 0), INT32_MAX);
}

Test(limits, a_long_failure_is_cut_between_characters) {
    Failure failure;
    failure_set(&failure, "%s", repeated("語", 200));
    assert_text(failure.text, repeated("語", 170));
    failure_prefix(&failure, "name");
    assert_text(failure.text, formatted("name: %s", repeated("語", 168)));
}

Test(limits, random_numbers_are_splitmix64_and_stay_in_range) {
    Random random = {0};
    cr_assert(random_next(&random) == UINT64_C(0xE220A8397B1DCDAF));
    size_t counts[6] = {0};
    for (int i = 0; i < 6000; i++) counts[random_below(&random, COUNT_OF(counts))]++;
    for (size_t i = 0; i < COUNT_OF(counts); i++) assert_between(counts[i], 900, 1100);
    assert_int(random_below(&random, 0), 0);
}
