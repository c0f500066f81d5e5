/* Inside a FreshetTest. */
#pragma once

#include "testkit/network.h"

#include <freshet/test.h>

#define WAIT_LIMIT SECONDS(120) /* Outlasts every timeout of the server and the client. */

/* A client, with the events that the test has yet to take. */
typedef struct TestPlayer {
    FreshetTest *test;
    Station *station;
    ARRAY(const FreshetEvent *) events;
    const FreshetEvent *outcome; /* Of freshet_test_call. */
} TestPlayer;

struct FreshetTest {
    FreshetTestOptions options;
    Network *network;
    Backend *store; /* It outlasts each server. */
    void (*close_store)(Backend *store);
    Random link_seeds;
    Arena arena;
};

_Noreturn void test_fail(const char *format, ...) PRINTF_LIKE(1);

/* Another copy of the client would know nothing of the simulated network. */
void test_check_linking(void);

/* Advances by a millisecond, unless the deadline has come. */
void test_step_before(FreshetTest *test, Micros deadline, const char *awaited);

#define TEST_AWAIT(test, condition, awaited)                                                       \
    for (Micros deadline = (test)->network->now + WAIT_LIMIT; !(condition);)                       \
    test_step_before(test, deadline, awaited)

static inline bool station_is_away(const Station *station) {
    return station->asleep_until == NEVER;
}
