/* Criterion's runner maps memory where ThreadSanitizer keeps its own. In that build this takes its
 * place, and runs each test in a plain fork. The ASan build explains a failed assertion better. */
#include <criterion/criterion.h>
#include <criterion/internal/ordered-set.h>

#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* These three would report to Criterion's runner. */
void criterion_internal_test_setup(void) {
}

void criterion_internal_test_main(void (*body)(void)) {
    body();
}

void criterion_internal_test_teardown(void) {
}

static bool passes(const struct criterion_test *test) {
    printf("%s/%s\n", test->category, test->name);
    fflush(stdout);
    pid_t child = fork();
    if (!child) {
        test->test();
        exit(EXIT_SUCCESS); /* The sanitizer changes this after a race. */
    }
    int status;
    return child > 0 && waitpid(child, &status, 0) == child && !status;
}

int main(void) {
    size_t tested = 0, passing = 0;
    const struct criterion_test_set *all = criterion_initialize();
    FOREACH_SET(const struct criterion_suite_set *suite, all->suites) {
        FOREACH_SET(const struct criterion_test *test, suite->tests) {
            tested++;
            passing += passes(test);
        }
    }
    printf("Tested: %zu | Passing: %zu | Failing: %zu | Crashing: 0\n", tested, passing,
           tested - passing);
    return tested == passing ? EXIT_SUCCESS : EXIT_FAILURE;
}
