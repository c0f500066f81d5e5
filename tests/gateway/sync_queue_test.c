#include "gateway/freshet/sync_queue.h"

#include <criterion/criterion.h>

static SyncQueue queue;

static void tear_down(void) {
    sync_queue_free(&queue);
}

TestSuite(sync_queue, .fini = tear_down);

static size_t push(uint8_t number, Micros now) {
    return sync_queue_push(&queue, (Bytes){&number, 1}, now);
}

static uint8_t pop(void) {
    return sync_queue_pop(&queue).data[0];
}

Test(sync_queue, a_burst_survives_in_order) {
    for (int i = 0; i < SYNC_QUEUE_FRAMES_MAX; i++) cr_assert_eq(push((uint8_t)i, 0), 0);
    for (int i = 0; i < SYNC_QUEUE_FRAMES_MAX; i++) cr_assert_eq(pop(), i);
}

Test(sync_queue, a_larger_burst_loses_its_oldest) {
    for (int i = 0; i < 100; i++) push((uint8_t)i, 0);
    cr_expect_eq(queue.frames.count, SYNC_QUEUE_FRAMES_MAX);
    cr_expect_eq(pop(), 100 - SYNC_QUEUE_FRAMES_MAX);
}

Test(sync_queue, a_newer_frame_replaces_those_that_have_waited) {
    push(1, 0);
    push(2, 0);
    push(3, SYNC_WAIT_MAX);
    cr_expect_eq(push(4, SYNC_WAIT_MAX + 1), 2);
    cr_expect_eq(pop(), 3);
    cr_expect_eq(pop(), 4);
}
