/* Requests from outside, without the admin port. */
#include "testkit/test.h"

#include "protocol/values/json.h"

static const char *keep(FreshetTest *test, const char *text) {
    return text ? arena_copy(&test->arena, text, text_bytes(text).size) : "";
}

static void on_outcome(void *context, const CallOutcome *outcome) {
    FreshetAnswer *answer = context;
    FreshetTest *test = answer->data;
    *answer = (FreshetAnswer){.ok = !outcome->code,
                              .key = "",
                              .value = value_copy(&test->arena, outcome->value),
                              .code = keep(test, outcome->code),
                              .text = keep(test, outcome->text)};
}

const FreshetAnswer *freshet_test_request(FreshetTest *test, const char *name, const char *account,
                                          const char *key, const char *json) {
    Requests *requests = &test->network->host->requests;
    RequestOrder order = {name ? name : "", account, key};
    FreshetAnswer *answer = arena_allocate(&test->arena, 1, sizeof *answer);
    Failure failure;
    answer->data = test;
    if (!json_read(text_bytes(json ? json : ""), &test->arena, &order.args, &failure) ||
        !requests_check(requests, &order, &failure) ||
        !requests_submit(requests, &order, on_outcome, answer, &failure))
        test_fail("cannot request '%s': %s", order.name, failure.text);
    TEST_AWAIT(test, answer->code, "the outcome of a request");
    freshet_test_settle(test);
    return answer;
}
