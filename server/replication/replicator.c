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
    replicator->status_at = replicator->changed_at = LONG_AGO;
}

void replicator_free(Replicator *replicator) {
    survey_free(&replicator->survey);
    slots_free(&replicator->slots);
    expiring_drop_all(&replicator->expiring);
    flight_free(&replicator->flight);
    pacer_free(&replicator->pacer);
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
    if (wire_bytes) pacer_on_sent(&replicator->pacer, wire_bytes, now);
    replicator->budget = (Budget){.filled_at = now - SAVING_TIME_MAX};
    replicator->turn_at = now;
}

/* What leaves at one moment shares a datagram, if it fits. */
static bool joins_datagram(const Replicator *replicator, size_t wire_bytes, Micros now) {
    const Pacer *pacer = &replicator->pacer;
    return pacer->sent_at == now && pacer->link.samples &&
           pacer->burst_bytes + wire_bytes <= DATAGRAM_BYTES_MAX;
}

void replicator_on_reliable_sent(Replicator *replicator, size_t wire_bytes, size_t lost_bytes,
                                 Micros now) {
    replicator->pacer.link.resent_bytes += (double)lost_bytes;
    if (!wire_bytes) return;
    bool joins = joins_datagram(replicator, wire_bytes, now);
    if (joins) wire_bytes -= MIN(wire_bytes, UDP_IP_HEADER_BYTES);
    if (joins && replicator->sent_at == now)
        flight_extend_newest(&replicator->flight, wire_bytes);
    else
        replicator->flight.sent_bytes += wire_bytes;
    replicator->reliable_bytes += wire_bytes;
    replicator->budget.reliable_bytes -= (double)wire_bytes;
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
    Micros oldest_sent_at = flight_oldest_sent_at(flight);
    Fate fates[PACKETS_IN_FLIGHT_MAX];
    size_t count = flight_decided_by(flight, ack->applied.newest);
    if (!count) return;
    for (size_t i = 0; i < count; i++) {
        uint64_t known_bytes = flight->known_bytes;
        const SentPacket *packet = decide_next(replicator, &ack->applied);
        uint32_t ahead_bytes = (uint32_t)(packet->total_bytes - known_bytes) - packet->wire_bytes;
        uint32_t together_bytes = MIN(packet->together_bytes, ahead_bytes);
        fates[i] = (Fate){packet->sent_at, ahead_bytes - together_bytes, together_bytes,
                          packet->wire_bytes, packet->arrived};
    }
    replicator->probes_unanswered = 0;
    replicator_fill_budget(replicator, now);
    pacer_on_ack(&replicator->pacer,
                 &(AckSample){.fates = fates,
                              .count = count,
                              .rtt = MAX(now - fates[count - 1].sent_at - MILLIS(ack->held_ms), 0),
                              .arrival_ms = ack->arrival_ms,
                              .blind = MILLIS(ack->blind_ms),
                              .in_flight_bytes = flight_bytes_out(flight)},
                 oldest_sent_at, now);
}

void replicator_on_input(Replicator *replicator, int32_t early_ticks) {
    if (!replicator->has_early_input || early_ticks < replicator->early_input_ticks)
        replicator->early_input_ticks = early_ticks;
    replicator->has_early_input = true;
}

size_t replicator_transmit(Replicator *replicator, Bytes bytes, SentPacket sent,
                           const SlotList *slots, Micros now) {
    Flight *flight = &replicator->flight;
    size_t wire_bytes = bytes.size + replicator->packet_overhead_bytes;
    if (joins_datagram(replicator, wire_bytes, now))
        wire_bytes -= MIN(wire_bytes, UDP_IP_HEADER_BYTES);
    replicator->send(replicator->context, bytes);
    replicator->budget.sync_bytes -= (double)wire_bytes;
    sent.tick = replicator->shared->universe->tick;
    sent.sent_at = replicator->sent_at = now;
    sent.together_bytes = (uint32_t)pacer_on_sent(&replicator->pacer, wire_bytes, now);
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
