#include "protocol/values/text.h"
#include "server/accounts/account.h"
#include "support/random.h"
#include "tests/helpers/check.h"

#include <utf8proc.h>

static NameKey key_of(const char *given) {
    Name name;
    cr_assert(name_normalize(given, &name), "%s", given);
    return name_key(name.text);
}

static bool are_one(const char *a, const char *b) {
    NameKey first = key_of(a), second = key_of(b);
    return name_keys_equal(&first, &second);
}

Test(names, those_that_look_alike_are_one) {
    const char *pairs[][2] = {{"Ann", "aNN"},        {"Ann", "\u0410nn"},
                              {"Ann", "\u0391nn"},   {"Ann", "\uFF21\uFF4E\uFF4E"},
                              {"Ann", "A\u200Cnn"},  {"Ann", "Ann\u3164"},
                              {"Ann", "Ann\u2800"},  {"Ann", "\U0001D400nn"},
                              {"A B", "A\u00A0B"},   {"A B", "A \u2003B"},
                              {"Bill", "BiII"},      {"Bob", "B0b"},
                              {"Straße", "STRASSE"}, {"Иван", "иВАН"},
                              {"Νίκος", "ΝΊΚΟΣ"},    {"peace", "реасе"}};
    for (size_t i = 0; i < COUNT_OF(pairs); i++)
        cr_expect(are_one(pairs[i][0], pairs[i][1]), "%s, %s", pairs[i][0], pairs[i][1]);
}

Test(names, those_that_read_differently_stay_apart) {
    const char *names[] = {"Ann",  "Anna", "An n", "Änn",  "Ann2", "Ann3", "Zoe",  "Zoë",
                           "Иван", "Ivan", "山田", "山本", "はな", "ばな", "🙂", "🙃"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        for (size_t j = 0; j < i; j++)
            cr_expect_not(are_one(names[i], names[j]), "%s, %s", names[i], names[j]);
}

Test(names, each_flaw_has_its_own_text) {
    Name name;
    Failure failure;
    cr_assert_not(name_parse(repeated("é", 33), &name, &failure));
    assert_text(failure.text, "That name is too long: 32 characters at most");
    cr_assert_not(name_parse("a\u202Eb", &name, &failure));
    assert_text(failure.text, TEXT_NAME_INVALID);
}

static const char *random_text(Random *random) {
    const uint32_t ranges[] = {0x80, 0x600, 0x3400, 0x20000};
    char text[sizeof(Name)] = {0}, *end = text;
    uint32_t range = ranges[random_below(random, COUNT_OF(ranges))];
    for (uint32_t left = 1 + random_below(random, 8); left--;)
        end += utf8proc_encode_char((int32_t)(1 + random_below(random, range)), (uint8_t *)end);
    return formatted("%s", text);
}

Test(names, any_valid_one_has_a_key_and_accounts_that_no_other_name_gives) {
    Random random = {7};
    key_of(repeated("\uFDFA", NAME_CODE_POINTS_MAX)); /* It unfolds the most. */
    for (int i = 0; i < 2000; i++) {
        Name name, again;
        Account parsed;
        if (!name_normalize(random_text(&random), &name)) continue;
        cr_assert(are_one(name.text, formatted(" %s ", name.text)));
        cr_assert(account_name(account_of_guest(name.text).text, &again));
        assert_text(again.text, name.text);
        Account drawn = account_draw_for_guest(name.text, i % 2);
        cr_assert_not(account_name(drawn.text, &again));
        cr_assert(account_parse(drawn.text, &parsed));
        assert_text(parsed.text, drawn.text);
        assert_int(account_unsaved_name(drawn.text, &again), !(i % 2));
    }
}
