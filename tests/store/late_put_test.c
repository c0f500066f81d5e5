/* Puts of keys that were read before the last write, over a backend that has a rival. */
#include "server/store/store.h"
#include "tests/helpers/check.h"

#include <string.h>

static const char *held_by_rival; /* A prefix. */
static int takes;

static bool take(Backend *backend, Keyspace space, const char *key, Buffer *value,
                 InstanceId *rival, Failure *failure) {
    (void)backend, (void)space, (void)value, (void)failure;
    takes++;
    *rival = held_by_rival && !strncmp(key, held_by_rival, strlen(held_by_rival));
    return !*rival;
}

static bool write_batch(Backend *backend, const Batch *batch, Failure *failure) {
    (void)backend, (void)batch, (void)failure;
    return true;
}

static void close_backend(Backend *backend) {
    (void)backend;
}

static void ignore(void *context, bool ok, Bytes value) {
    (void)context, (void)ok, (void)value;
}

Test(late_put, a_key_that_a_rival_keeps_is_waited_for_once_and_gets_no_other_refused) {
    Backend backend = {
        .take = take, .write = write_batch, .close = close_backend, .value_bytes_max = 1};
    Failure failure;
    Store *store = store_open(&backend, false, &failure);
    store_get(store, SPACE_GAME, "market", ignore, NULL);
    store_get(store, SPACE_GAME, "market-2", ignore, NULL);
    store_get(store, SPACE_GAME, "diary", ignore, NULL);
    cr_assert(store_flush(store));

    held_by_rival = "market";
    cr_assert_not(store_accepts(store, "market", 1, &failure));
    assert_contains(failure.text, "in time");
    takes = 0;
    cr_assert_not(store_accepts(store, "market-2", 1, &failure));
    cr_assert_eq(takes, 1);
    cr_assert(store_accepts(store, "diary", 1, &failure), "%s", failure.text);
    cr_assert(store_close(store));
}
