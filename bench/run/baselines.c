#include "bench/run/baselines.h"

#include <math.h>

static const double UNLIMITED_BYTES_PER_S = 1e9;

static void pin(Connection *connection, double bytes_per_s, unsigned copies) {
    connection->replicator.pacer.pinned_rate = bytes_per_s;
    connection->replicator.pacer.pinned_copies = copies;
}

static void send_reliably(void *connection, Bytes packet) {
    connection_send(connection, packet);
}

/* It sends in every tick, and what it has sent reliably counts as delivered. */
static void relay(Connection *connection) {
    Replicator *replicator = &connection->replicator;
    Applied everything = {(Sequence)(replicator->flight.next_sequence - 1), UINT32_MAX};
    replicator_on_ack(replicator, &(Ack){.applied = everything}, connection->sessions->clocks->now);
    pin(connection, UNLIMITED_BYTES_PER_S, 1);
    replicator->send = send_reliably;
    connection->next_send = connection->sessions->sim->universe.tick;
    connection_wake(connection);
}

static void tell_the_truth(Connection *connection, const Link *link, const LinkOptions *options) {
    LinkConditions truth = link_conditions(link, LINK_DOWN, connection->sessions->clocks->now);
    /* A client drops a packet that has been overtaken. */
    double loss = fmin((truth.loss_percent + options->reorder_percent) / 100, 1);
    double after_a_loss = options->burst_packets > 1 ? 1 - 1 / options->burst_packets : loss;
    pin(connection,
        truth.rate_kbit_per_s > 0 ? truth.rate_kbit_per_s * 1000 / 8 : UNLIMITED_BYTES_PER_S,
        copies_for_loss(loss, after_a_loss));
}

void baseline_apply(Sender sender, Connection *connection, const Link *link,
                    const LinkOptions *options) {
    if (sender == SENDER_RELAY) relay(connection);
    if (sender == SENDER_UNPACED) pin(connection, UNLIMITED_BYTES_PER_S, 1);
    if (sender == SENDER_LIMIT) tell_the_truth(connection, link, options);
}

void baseline_restore_packet(TransportEvent *event) {
    if (event->type == TRANSPORT_MESSAGE && message_peek(event->bytes) == MESSAGE_SYNC)
        event->type = TRANSPORT_PACKET;
}
