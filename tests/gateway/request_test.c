#include "gateway/site/request.h"
#include "support/random.h"
#include "tests/helpers/check.h"

#include <criterion/criterion.h>
#include <string.h>

Test(request, any_name_survives_its_encoding) {
    Random random = {7};
    for (int round = 0; round < 2000; round++) {
        char name[24] = "/n";
        Buffer text = {0};
        buffer_append_text(&text, name);
        for (size_t i = strlen(name); i < sizeof name - 1; i++) {
            uint8_t byte = (uint8_t)(1 + random_below(&random, UINT8_MAX));
            name[i] = (char)byte;
            bool is_encoded = byte == '%' || byte == '?' || random_below(&random, 2);
            buffer_printf(&text, is_encoded ? "%%%02x" : "%c", byte);
        }
        buffer_append_text(&text, "?a=100%&b");
        Target target;
        cr_assert(request_target(buffer_text(&text), &target));
        cr_assert_str_eq(target.path, name);
        cr_assert_str_eq(target.query, "?a=100%&b");
        buffer_free(&text);
    }
    const char *const wrong[] = {"", "*", "a", "/a%00.html", "http://host"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        cr_expect_not(request_target(wrong[i], &(Target){0}), "%s", wrong[i]);
}

Test(request, a_range_is_the_part_of_it_that_lies_in_the_file) {
    Random random = {7};
    for (int round = 0; round < 2000; round++) {
        unsigned size = random_below(&random, 20), first = random_below(&random, 20),
                 last = first + random_below(&random, 20);
        Range range = request_range(formatted("bytes=%u-%u", first, last), size);
        cr_assert_eq(range.kind, first < size ? RANGE_PART : RANGE_OUTSIDE);
        if (first < size)
            cr_assert(range.start == first && first + range.size_bytes == MIN(last + 1, size));
    }
    const char *const whole[] = {"", "bytes=", "bytes=-", "bytes=5-4", "bytes=0-1,3-4", "lines=0-"};
    for (size_t i = 0; i < COUNT_OF(whole); i++)
        cr_expect_eq(request_range(whole[i], 10).kind, RANGE_WHOLE, "%s", whole[i]);
    cr_expect_eq(request_range("bytes=-99", 10).size_bytes, 10);
    cr_expect_eq(request_range("bytes=-0", 10).kind, RANGE_OUTSIDE);
    cr_expect_eq(request_range("bytes=1-99999999999999999999999", 10).size_bytes, 9);
}

Test(request, gzip_is_taken_only_with_a_weight_above_zero) {
    const char *const yes[] = {"gzip", "br, GZIP ; q=0.001", "*", "*;q=0, gzip"};
    const char *const no[] = {"", "gzip;q=0", "gzip; q=0.000, *", "*;q=0", "notgzip", "identity"};
    for (size_t i = 0; i < COUNT_OF(yes); i++) cr_expect(request_takes_gzip(yes[i]), "%s", yes[i]);
    for (size_t i = 0; i < COUNT_OF(no); i++) cr_expect_not(request_takes_gzip(no[i]), "%s", no[i]);
}
