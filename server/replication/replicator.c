#include "server/replication/replicator.h"

#define SAVING_TIME_MAX MILLIS(500)

void workspace_free(Workspace *workspace) {
    viewing_free(&workspace->viewing);
    turns_free(&workspace->spare_queue);
    buffer_free(&workspace->packet);
    packer_free(&workspace->packer);
}

void replicator_start(Replicator *replicator, Micros rtt, Micros now) {
    replicator->pacer = pacer_create(replicator->shared->rate_max, rtt, now);
    replicator->budget.filled_at = now;
    replicator->turn_at = now;
    replicator->record_bytes = RECORD_BYTES_ASSUMED;
    replicator->expiring.totals = &replicator->shared->expiring;
    replicator->sent_at = replicator->synced_at = now;
    replicator->status_at = LONG_AGO;
}

void replicator_free(Replicator *replicator) {
    survey_free(&replicator->survey);
    slots_free(&replicator->slots);
    expiring_drop_all(&replicator->expiring);
    flight_free(&replicator->flight);
}

uint8_t replicator_new_epoch(Replicator *replicator) {
    Delivery due = {.changed = replicator->shared->universe->tick};
    slots_free(&replicator->slots);
    survey_free(&replicator->survey);
    replicator->progress_delivery = replicator->view_delivery = due;
    replicator->status_at = LONG_AGO;
    replicator->epoch = replicator->epoch % (EPOCHS - 1) + 1;
    return replicator->epoch;
}

void replicator_fill_budget(Replicator *replicator, Micros now) {
    /* An overloaded server's turns are rare, and each must then carry more. */
    Micros waited = replicator->pacer.link.samples ? now - replicator->turn_at : 0;
    budget_fill(
        &replicator->budget,
        pacer_allowed_rate(&replicator->pacer, flight_oldest_sent_at(&replicator->flight), now),
        CLAMP(waited, replicator->send_interval, SAVING_TIME_MAX), now);
}

size_t replicator_reliable_allowance(Replicator *replicator, size_t waiting_bytes, TurnPhase phase,
                                     Micros now) {
    if (!waiting_bytes) return 0;
    replicator_fill_budget(replicator, now);
    size_t allowed_bytes = budget_allow_reliable(
        &replicator->budget,
        &(ReliableDemand){.waiting_bytes = waiting_bytes,
                          .phase = phase,
                          .state_waits = slots_due_count(&replicator->slots),
                          .state_rests = now - replicator->recorded_at > HEARTBEAT_INTERVAL,
                          .since_state = now - replicator->synced_at,
                          .since_reliable = now - replicator->reliable_sent_at});
    if ((double)waiting_bytes > replicator->budget.reliable_bytes)
        pacer_on_held_back(&replicator->pacer, now);
    return allowed_bytes;
}

void replicator_on_greeting_sent(Replicator *replicator, size_t wire_bytes, Micros now) {
    replicator->flight.sent_bytes += wire_bytes;
    pacer_on_sent(&replicator->pacer, wire_bytes, now);
    replicator->budget = (Budget){.filled_at = now - SAVING_TIME_MAX};
    replicator->turn_at = now;
}

void replicator_on_reliable_sent(Replicator *replicator, size_t wire_bytes, size_t lost_bytes,
                                 Micros now) {
    replicator->reliable_bytes += wire_bytes;
    replicator->lost_reliable_bytes += lost_bytes;
    replicator->flight.sent_bytes += wire_bytes;
    replicator->budget.reliable_bytes -= (double)wire_bytes;
    if (!wire_bytes) return;
    replicator->reliable_sent_at = now;
    pacer_on_sent(&replicator->pacer, wire_bytes, now);
}

/* Decides the fate of the oldest packet in flight. */
static const SentPacket *decide_next(Replicator *replicator, const Applied *applied) {
    const SlotIndex *slots;
    SentPacket *packet = flight_decide_next(&replicator->flight, &slots);
    packet->arrived = applied && applied_has(*applied, packet->sequence);
    slots_on_outcome(&replicator->slots, slots, packet->slot_count, packet->tick, packet->arrived);
    if (packet->has_echo)
        delivery_on_outcome(&replicator->progress_delivery, packet->tick, packet->arrived);
    if (packet->has_view)
        delivery_on_outcome(&replicator->view_delivery, packet->tick, packet->arrived);
    return packet;
}

void replicator_on_ack(Replicator *replicator, const Ack *ack, Micros now) {
    Flight *flight = &replicator->flight;
    uint64_t known_bytes = flight->known_bytes;
    Micros oldest_sent_at = flight_oldest_sent_at(flight);
    size_t lost_bytes = replicator->lost_reliable_bytes;
    const SentPacket *packet = NULL;
    for (size_t left = flight_decided_by(flight, ack->applied.newest); left; left--) {
        packet = decide_next(replicator, &ack->applied);
        lost_bytes += packet->arrived ? 0 : packet->wire_bytes;
        link_estimate_on_outcome(&replicator->pacer.link, packet->arrived);
    }
    if (!packet) return;
    size_t sent_bytes = flight->known_bytes - known_bytes;
    replicator->probes_unanswered = 0;
    replicator->lost_reliable_bytes = 0;
    replicator_fill_budget(replicator, now);
    pacer_on_ack(&replicator->pacer,
                 &(AckSample){.sent_at = packet->sent_at,
                              .rtt = MAX(now - packet->sent_at - MILLIS(ack->held_ms), 0),
                              .arrival_ms = ack->arrival_ms,
                              .blind = MILLIS(ack->blind_ms),
                              .burst_bytes = packet->burst_bytes,
                              .sent_bytes = sent_bytes,
                              .lost_bytes = MIN(lost_bytes, sent_bytes),
                              .in_flight_bytes = flight_bytes_out(flight)},
                 oldest_sent_at, now);
}

size_t replicator_transmit(Replicator *replicator, Bytes bytes, SentPacket sent,
                           const SlotList *slots, Micros now) {
    Flight *flight = &replicator->flight;
    size_t wire_bytes = bytes.size + replicator->packet_overhead_bytes;
    replicator->send(replicator->context, bytes);
    replicator->budget.sync_bytes -= (double)wire_bytes;
    sent.tick = replicator->shared->universe->tick;
    sent.sent_at = replicator->sent_at = now;
    sent.burst_bytes = (uint32_t)pacer_on_sent(&replicator->pacer, wire_bytes, now);
    if (flight_packets_out(flight) == PACKETS_IN_FLIGHT_MAX) decide_next(replicator, NULL);
    sent.wire_bytes = (uint32_t)wire_bytes;
    flight_add(flight, sent, slots->items, slots->count);
    replicator->reliable_bytes = 0;
    return wire_bytes;
}

void replicator_send_probe(Replicator *replicator, Micros now) {
    replicator_transmit(
        replicator, probe_encode(replicator->flight.next_sequence, &replicator->workspace->packet),
        (SentPacket){0}, &(SlotList){0}, now);
}

void replicator_prefetch(const Replicator *replicator) {
    slots_prefetch(&replicator->slots);
    prefetch(replicator->flight.packets.items, 3 * sizeof(SentPacket));
    prefetch(replicator->flight.slots.items, 1);
}
