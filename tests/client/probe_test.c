#include "native-client/session/session.h"
#include "tests/helpers/check.h"

#include <criterion/criterion.h>

static void hear_probe(Session *session, Sequence sequence) {
    Buffer out = {0};
    TransportEvent event = {TRANSPORT_PACKET, .bytes = probe_encode(sequence, &out)};
    session_receive(session, &event, 0, 0);
    buffer_free(&out);
}

Test(probe, is_acknowledged_before_the_schema_and_in_any_epoch_but_is_no_state) {
    Session *session = session_create(&(FreshetClientOptions){0});
    hear_probe(session, 65535);
    session->epoch = 5;
    hear_probe(session, 1);
    hear_probe(session, 0);
    cr_assert_leq(receipts_due_at(&session->receipts, 0), 0);
    Applied applied = receipts_report(&session->receipts, 0, 0).applied;
    cr_assert(applied.newest == 1 && applied.earlier == 2);
    cr_assert(!session->has_had_sync && !session->synced && !session->clock.running);
    session_destroy(session);
}
