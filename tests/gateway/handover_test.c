/* Both ends follow the same rules, so a second Handover stands in for the browser. */
#include "gateway/browser/handover.h"

#include "support/random.h"

#include <criterion/criterion.h>
#include <stdlib.h>

#define NOTICE(text) ((Bytes){(const uint8_t *)"\xc1" text, sizeof(text)})

typedef struct End {
    Handover handover;
    Queue websocket; /* On their way to the other end. */
    Buffer stream;
    unsigned sent, received;
} End;

static End ends[2];
static Buffer scratch;

static void tear_down(void) {
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        handover_free(&ends[i].handover);
        queue_free(&ends[i].websocket);
        buffer_free(&ends[i].stream);
        ends[i] = (End){0};
    }
    buffer_free(&scratch);
}

TestSuite(handover, .fini = tear_down);

static Bytes numbered_frame(unsigned number) {
    scratch.size = 0;
    buffer_printf(&scratch, "%-*u", (int)(number * 7919 % 3000), number);
    return buffer_bytes(&scratch);
}

static void flush(End *end) {
    Handover *handover = &end->handover;
    while (handover->notices.count) queue_push(&end->websocket, queue_pop(&handover->notices));
    Bytes output = handover->has_moved ? handover_take_output(handover) : (Bytes){0};
    buffer_append(&end->stream, output.data, output.size);
}

static void send_frame(End *end) {
    Bytes frame = numbered_frame(end->sent++);
    if (end->handover.has_moved)
        handover_write(&end->handover, (StreamRecord){RECORD_KIND_TEXT, frame});
    else
        queue_push(&end->websocket, frame);
}

static void expect_next(End *end, Bytes frame) {
    cr_assert(bytes_equal(frame, numbered_frame(end->received++)), "frame %u", end->received);
}

static void take_records(End *end) {
    for (StreamRecord record; handover_next_record(&end->handover, &record);)
        expect_next(end, record.bytes);
    cr_assert_not(end->handover.is_broken);
    flush(end);
}

static void read_websocket(End *end, End *other) {
    if (!other->websocket.count) return;
    Bytes frame = queue_pop(&other->websocket);
    if (!handover_is_notice(frame)) {
        expect_next(end, frame);
        return;
    }
    handover_on_notice(&end->handover, frame);
    if (handover_is_move_back(frame)) handover_move_back(&end->handover);
    take_records(end);
}

static void read_stream(End *end, End *other, size_t size_max) {
    size_t size = MIN(other->stream.size, size_max);
    if (end->handover.has_offer)
        handover_on_stream(&end->handover, (Bytes){other->stream.data, size});
    buffer_drop_front(&other->stream, size);
    take_records(end);
}

static void drain_websockets(void) {
    while (ends[0].websocket.count || ends[1].websocket.count) {
        read_websocket(&ends[0], &ends[1]);
        read_websocket(&ends[1], &ends[0]);
    }
}

static void offer(End *end) {
    handover_offer(&end->handover, text_bytes("{}"));
    queue_pop(&end->handover.notices);
    end->stream.size = 0;
}

static void take_a_step(Random *random) {
    size_t side = random_below(random, 2);
    End *end = &ends[side], *other = &ends[!side];
    uint32_t choice = random_below(random, 100);
    if (choice < 35) send_frame(end);
    if (choice >= 35 && choice < 65) read_websocket(end, other);
    if (choice >= 65 && choice < 92) read_stream(end, other, random_below(random, 4000));
    if (choice >= 92 && choice < 99 && end->handover.has_offer && !end->handover.has_moved)
        handover_move(&end->handover);
    if (choice == 99) handover_move_back(&end->handover);
    flush(end);
}

Test(handover, every_frame_arrives_once_and_in_order_wherever_the_stream_breaks) {
    Random random = {17};
    for (int session = 0; session < 100; session++) {
        offer(&ends[0]);
        offer(&ends[1]);
        while (ends[0].handover.has_offer || ends[1].handover.has_offer) take_a_step(&random);
        drain_websockets();
        cr_assert_eq(ends[0].received, ends[1].sent, "session %d", session);
        cr_assert_eq(ends[1].received, ends[0].sent, "session %d", session);
    }
}

Test(handover, a_reader_keeps_the_window_open_and_one_that_stops_closes_it) {
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        offer(&ends[i]);
        handover_move(&ends[i].handover);
        flush(&ends[i]);
    }
    drain_websockets();
    for (int i = 0; i < 500; i++) {
        send_frame(&ends[0]);
        flush(&ends[0]);
        read_stream(&ends[1], &ends[0], SIZE_MAX);
        read_stream(&ends[0], &ends[1], SIZE_MAX);
        cr_assert_lt(ends[0].handover.unconfirmed.size, 2048);
    }
    while (handover_has_room(&ends[0].handover)) send_frame(&ends[0]);
    cr_expect_lt(ends[0].handover.unconfirmed.size, (size_t)260 * 1024);
}

Test(handover, what_breaks_the_rules_is_noticed) {
    const Bytes notices[] = {
        NOTICE("x"),
        NOTICE("a"),                       /* Without moving back first. */
        NOTICE("b\0\0\0"),                 /* Cut short. */
        NOTICE("b\0\0\0\1"),               /* After a gap. */
        NOTICE("b\0\0\0\0\1\0\0"),         /* A piece of a text. */
        NOTICE("b\0\0\0\0\3\0\1\0"),       /* A confirmation that is cut short. */
        NOTICE("b\0\0\0\0\3\0\4\0\0\0\1"), /* One of what was never sent. */
    };
    for (size_t i = 0; i < COUNT_OF(notices); i++) {
        Handover *handover = &ends[0].handover;
        offer(&ends[0]);
        handover_move(handover);
        handover_on_notice(handover, notices[i]);
        cr_expect_not(handover_next_record(handover, &(StreamRecord){0}));
        cr_expect(handover->is_broken, "notice %zu", i);
        tear_down();
    }
}
