/* The parts of the WebTransport server that need no client. e2e/webtransport has real ones. */
#include "gateway/quic/credentials.h"
#include "gateway/quic/http3.h"
#include "gateway/quic/liveness.h"
#include "gateway/quic/send_stream.h"
#include "support/random.h"

#include <criterion/criterion.h>
#include <openssl/x509.h>
#include <string.h>

#define LITERAL(text) ((Bytes){(const uint8_t *)(text), sizeof(text) - 1})

/* A frame of a reserved type, and HEADERS. Their names come from QPACK's static table but for one.
 */
#define REQUEST(method)                                                                            \
    LITERAL("\x21\x01x\x01\x2d\0\0" method "\x27\x02:protocol\x0cwebtransport"                     \
            "\x51\x02/t\x5f\x4b\x0bhttps://a.b")
#define CONNECT "\xcf"
#define GET "\xd1"

Test(http3, a_request_is_read_once_it_is_whole) {
    Bytes request = REQUEST(CONNECT);
    for (size_t size = 0; size < request.size; size++)
        cr_assert_eq(http3_read_head((Bytes){request.data, size}).type, HTTP3_HEAD_INCOMPLETE);
    Http3Head head = http3_read_head(request);
    cr_assert(head.type == HTTP3_HEAD_REQUEST && head.request.is_webtransport);
    cr_expect_str_eq(head.request.path, "/t");
    cr_expect_str_eq(head.request.origin, "https://a.b");
    cr_expect_not(http3_read_head(REQUEST(GET)).request.is_webtransport);
}

Test(http3, a_sessions_stream_and_datagrams_name_it) {
    Http3Head head = http3_read_head(LITERAL("\x40\x41\x04rest"));
    cr_expect(head.type == HTTP3_HEAD_SESSION_STREAM && head.session_id == 4);
    cr_expect_eq(head.size_bytes, 3);
    Bytes payload;
    cr_expect(http3_read_datagram(LITERAL("\x40\x01hi"), 4, &payload) && payload.size == 2);
    cr_expect_not(http3_read_datagram(LITERAL("\0hi"), 4, &payload));
    cr_expect_not(http3_read_datagram(LITERAL("\x40"), 0, &payload));
}

Test(http3, what_is_too_long_or_unreadable_is_refused) {
    uint8_t padding[100];
    for (size_t i = 0; i < sizeof padding; i++) padding[i] = HTTP3_EMPTY_FRAME.data[i % 2];
    uint8_t unfinished[HTTP3_HEAD_BYTES_MAX] = {0x21, 0x4f, 0xff};
    const Bytes heads[] = {
        {padding, sizeof padding}, /* Too many frames. */
        {unfinished, sizeof unfinished},
        LITERAL("\0\0"),                           /* DATA before HEADERS. */
        LITERAL("\x01\x50\x01"),                   /* A length of 4,097. */
        LITERAL("\x01\0"),                         /* No prefix. */
        LITERAL("\x01\x03\x02\0\x80"),             /* The dynamic table. */
        LITERAL("\x01\x08\0\0\x51\x01/\x51\x01/"), /* Two paths. */
        LITERAL("\x01\x06\0\0\x51\x02/\0"),
    };
    for (size_t i = 0; i < COUNT_OF(heads); i++)
        cr_expect_eq(http3_read_head(heads[i]).type, HTTP3_HEAD_MALFORMED, "head %zu", i);
}

Test(send_stream, bytes_go_in_order_and_stay_in_place_until_acknowledged) {
    enum {
        TOTAL_BYTES = 100000
    };
    static uint8_t bytes[TOTAL_BYTES];
    static const uint8_t *sent_from[TOTAL_BYTES];
    Random random = {3};
    for (size_t i = 0; i < TOTAL_BYTES; i++) bytes[i] = (uint8_t)random_next(&random);
    SendStream stream = {0};
    for (size_t written = 0, sent = 0, acknowledged = 0; acknowledged < TOTAL_BYTES;) {
        size_t size = random_below(&random, 400);
        uint32_t choice = random_below(&random, 4);
        if (choice == 0) {
            size = MIN(size, TOTAL_BYTES - written);
            send_stream_write(&stream, (Bytes){bytes + written, size});
            written += size;
        } else if (choice == 1) {
            size = MIN(size, sent - acknowledged);
            for (size_t i = 0; i < size; i++, acknowledged++)
                if (*sent_from[acknowledged] != bytes[acknowledged]) cr_assert_fail();
            send_stream_on_acknowledged(&stream, size);
        } else {
            Bytes unsent = send_stream_unsent(&stream);
            cr_assert_eq(unsent.size > 0, sent < written);
            size = MIN(size, unsent.size);
            for (size_t i = 0; i < size; i++) sent_from[sent++] = unsent.data + i;
            send_stream_on_sent(&stream, size);
        }
    }
    cr_expect(!stream.held_bytes && !stream.first);
}

/* An idle connection for a minute. Returns when it was given up, or NEVER. */
static Micros run_beats(Micros round_trip, double loss, Micros cut_at) {
    enum {
        STEPS = 6000
    };
    const Micros step = MILLIS(10);
    bool is_answered[STEPS] = {0};
    Random random = {5};
    Liveness liveness = liveness_start(round_trip, 0);
    for (Micros now = 0; now + round_trip < STEPS * step; now += step) {
        if (is_answered[now / step] && now < cut_at) liveness_on_acknowledged(&liveness, now);
        if (liveness_is_lost(&liveness, now)) return now;
        if (now < liveness_beat_at(&liveness)) continue;
        liveness_on_sent(&liveness, now);
        is_answered[(now + round_trip) / step] = !random_chance(&random, loss);
    }
    return NEVER;
}

Test(liveness, a_cut_is_found_within_a_second_and_a_half) {
    for (Micros cut_at = SECONDS(5); cut_at < SECONDS(6); cut_at += MILLIS(70)) {
        Micros lost_at = run_beats(MILLIS(100), 0, cut_at);
        cr_expect(lost_at > cut_at && lost_at <= cut_at + MILLIS(1500));
    }
}

Test(liveness, heavy_loss_and_a_long_round_trip_are_no_cut) {
    cr_expect_eq(run_beats(MILLIS(100), 0.5, NEVER), NEVER);
    cr_expect_eq(run_beats(SECONDS(2), 0, NEVER), NEVER);
}

Test(liveness, a_gateway_that_was_held_up_asks_first) {
    Liveness liveness = liveness_start(0, 0);
    cr_expect_not(liveness_is_lost(&liveness, SECONDS(30)));
    liveness_on_sent(&liveness, SECONDS(30));
    cr_expect_not(liveness_is_lost(&liveness, SECONDS(30) + MILLIS(700)));
}

Test(credentials, an_own_certificate_is_short_lived_and_replaced_long_before_it_ends) {
    const Micros day = SECONDS(86400), now = 20000 * day;
    Credentials *credentials = credentials_generate(now, &(Failure){0});
    gnutls_datum_t der;
    cr_assert(credentials && !gnutls_certificate_get_crt_raw(credentials->certificate, 0, 0, &der));
    X509 *x509 = d2i_X509(NULL, &(const uint8_t *){der.data}, der.size);
    int days, seconds;
    ASN1_TIME_diff(&days, &seconds, X509_get0_notBefore(x509), X509_get0_notAfter(x509));
    cr_expect_lt(days, 14);
    cr_expect_lt(X509_cmp_time(X509_get0_notBefore(x509), &(time_t){(now - 5 * day) / 1000000}), 0);
    cr_expect_gt(X509_cmp_time(X509_get0_notAfter(x509), &(time_t){(now + 6 * day) / 1000000}), 0);
    cr_expect_not(credentials_are_old(credentials, now + day - 1));
    cr_expect(credentials_are_old(credentials, now + day));
    cr_expect(credentials_are_old(credentials, now - day));
    X509_free(x509);
    credentials_release(credentials);
}
