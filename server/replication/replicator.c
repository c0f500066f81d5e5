#include "server/replication/replicator.h"

#include "server/world/history.h"

#include <math.h>

#define SAVING_TIME_MAX MILLIS(500)
#define STATUS_INTERVAL SECONDS(1)
#define PROBE_INTERVAL_STEP MILLIS(30)
#define PROBE_INTERVAL_MAX SECONDS(1)

enum {
    RECORD_BYTES_ASSUMED = 8,
    /* Only sync packets are acknowledged end to end, so some must go among the commands. */
    RELIABLE_BYTES_BETWEEN_PACKETS = 512,
    COPIES_IN_A_PROBE = 32,
};

/* One send chance. */
typedef struct Chance {
    Stamp tick;
    Micros now;
    size_t due_bytes;    /* For packets with something new. It may run ahead of the rate. */
    size_t spare_bytes;  /* What the rate allows. */
    size_t repeat_bytes; /* Up to this, packets may also carry repeats. */
    unsigned copies;
    size_t spent_bytes;
    size_t packets;
} Chance;

static size_t header_bytes(const Replicator *replicator) {
    return replicator->packet_overhead_bytes + SYNC_ENVELOPE_BYTES;
}

void replication_free(Replication *shared) {
    packer_free(&shared->packer);
    buffer_free(&shared->packet);
    free(shared->viewing.found.items);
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
    slots_free(&replicator->slots);
    expiring_drop_all(&replicator->expiring);
    flight_free(&replicator->flight);
}

uint8_t replicator_new_epoch(Replicator *replicator) {
    Delivery due = {.changed = replicator->shared->universe->tick};
    slots_free(&replicator->slots);
    replicator->survey = (Survey){0};
    replicator->progress_delivery = replicator->view_delivery = due;
    replicator->status_at = LONG_AGO;
    replicator->epoch = replicator->epoch % (EPOCHS - 1) + 1;
    return replicator->epoch;
}

static void fill_budget(Replicator *replicator, Micros now) {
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
    fill_budget(replicator, now);
    size_t allowed_bytes = budget_allow_reliable(
        &replicator->budget,
        &(ReliableDemand){.waiting_bytes = waiting_bytes,
                          .phase = phase,
                          .state_waits = slots_due_count(&replicator->slots),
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
    fill_budget(replicator, now);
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

static void update_notes(Replicator *replicator, const View *view, Progress progress, Stamp tick) {
    const Progress *told = &replicator->progress;
    if (progress.commands != told->commands || progress.input != told->input)
        replicator->progress_delivery.changed = tick;
    replicator->progress = progress;

    /* While it follows an entity, the client knows the center better than we could tell it. */
    bool follows = view->world && world_find(view->world, view->followed);
    ViewNote note = {follows ? view->followed : 0, view->center, view->radius / EIGHTHS_PER_UNIT};
    const ViewNote *old = &replicator->view_note;
    if (note.entity != old->entity || note.radius_units != old->radius_units ||
        (!follows && !point_equal(note.point, old->point)))
        replicator->view_delivery.changed = tick;
    replicator->view_note = note;
}

/* An echo tells the client to stop predicting an action, so its result must come with it. */
static void bring_avatar_along(Replicator *replicator) {
    Slots *slots = &replicator->slots;
    const Slot *slot = slots_find(
        slots, handles_find(&replicator->shared->universe->entities, replicator->view_note.entity));
    if (slot && slot->owned && !delivery_is_settled(&slot->delivery))
        slots_put_back(slots, (SlotIndex)(slot - slots->all));
}

static void add_notes(Replicator *replicator, const Chance *chance, SyncPacket *packet) {
    const Progress *progress = &replicator->progress;
    const Pacer *pacer = &replicator->pacer;
    packet->has_echo = !delivery_is_settled(&replicator->progress_delivery) && chance->due_bytes &&
                       !replicator->others_waited;
    packet->echo =
        (Echo){progress->commands, progress->input,
               progress->input ? (uint32_t)(chance->tick - progress->input_applied_at) : 0};
    packet->has_view = !delivery_is_settled(&replicator->view_delivery);
    packet->view = replicator->view_note;
    Micros ack_interval = pacer_ack_interval(pacer, chance->now);
    packet->has_status = chance->now - replicator->status_at >= STATUS_INTERVAL ||
                         ack_interval != replicator->ack_interval_told;
    packet->status = (StatusNote){.players = replicator->shared->players,
                                  .rtt_ms = (uint32_t)((pacer->link.rtt + 999) / 1000),
                                  .loss_permille = (uint32_t)lround(pacer->link.loss * 1000),
                                  .rate_bytes_per_s = (uint32_t)fmin(pacer->rate, UINT32_MAX),
                                  .ack_interval_ms = (uint16_t)(ack_interval / 1000)};
    if (packet->has_echo) delivery_on_sent(&replicator->progress_delivery, chance->tick);
    if (packet->has_view) delivery_on_sent(&replicator->view_delivery, chance->tick);
    if (!packet->has_status) return;
    replicator->status_at = chance->now;
    replicator->players_told = packet->status.players;
    replicator->ack_interval_told = ack_interval;
}

static size_t room_for_records(const Replicator *replicator, const Chance *chance,
                               size_t budget_bytes) {
    size_t used_bytes = chance->spent_bytes + header_bytes(replicator);
    return MIN(budget_bytes > used_bytes ? budget_bytes - used_bytes : 0,
               replicator->packet_bytes_max - SYNC_ENVELOPE_BYTES_MAX);
}

static Bytes pack_records(Replicator *replicator, const Chance *chance) {
    Slots *slots = &replicator->slots;
    Packer *packer = &replicator->shared->packer;
    PackLimits limits = {.first_bytes =
                             chance->due_bytes ? room_for_records(replicator, chance, SIZE_MAX) : 0,
                         .due_bytes = room_for_records(replicator, chance, chance->due_bytes),
                         .spare_bytes = room_for_records(replicator, chance, chance->repeat_bytes),
                         .others_first = replicator->others_waited};
    Bytes records = packer_fill(packer, slots, replicator->shared->schema, chance->tick, &limits);
    if (packer->batch.count)
        replicator->record_bytes +=
            ((double)records.size / (double)packer->batch.count - replicator->record_bytes) / 8;
    /* Own entities go first, but not twice in a row at the cost of all the others. */
    if (limits.first_bytes)
        replicator->others_waited = !limits.others_first && turns_count(&slots->others_queue) &&
                                    packer->batch.count &&
                                    slots->all[packer->batch.items[packer->batch.count - 1]].owned;
    return records;
}

/* Fills in what the link needs to know of `sent`. Returns its size on the wire. */
static size_t transmit(Replicator *replicator, Bytes bytes, SentPacket sent, const SlotList *slots,
                       Micros now) {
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
    transmit(replicator,
             probe_encode(replicator->flight.next_sequence, &replicator->shared->packet),
             (SentPacket){0}, &(SlotList){0}, now);
}

static bool has_repeats(const Replicator *replicator, const Chance *chance) {
    return replicator->shared->packer.repeats.count ||
           delivery_wants_repeat(&replicator->progress_delivery, chance->copies) ||
           delivery_wants_repeat(&replicator->view_delivery, chance->copies);
}

static bool has_due_notes(const Replicator *replicator, Micros now) {
    return delivery_is_due(&replicator->progress_delivery) ||
           delivery_is_due(&replicator->view_delivery) ||
           pacer_ack_interval(&replicator->pacer, now) < replicator->ack_interval_told ||
           (replicator->players_told != replicator->shared->players &&
            now - replicator->status_at >= STATUS_INTERVAL);
}

static size_t due_bytes(const Replicator *replicator, Micros now) {
    size_t due = slots_due_count(&replicator->slots) + has_due_notes(replicator, now);
    return (size_t)((double)due * replicator->record_bytes);
}

/* A tail loss shows only when a later packet is acknowledged, so silence draws a probe. Probes are
 * tiny, and follow each other quickly at first so that sending resumes soon after an outage. */
static bool is_probe_due(const Replicator *replicator, Micros now) {
    Micros interval =
        replicator->probes_unanswered
            ? MIN(PROBE_INTERVAL_STEP * replicator->probes_unanswered, PROBE_INTERVAL_MAX)
            : pacer_ack_timeout(&replicator->pacer, now);
    return flight_packets_out(&replicator->flight) && now - replicator->sent_at >= interval;
}

static bool can_afford_more(const Replicator *replicator, const Chance *chance) {
    size_t for_due = room_for_records(replicator, chance, chance->due_bytes);
    size_t for_repeats = room_for_records(replicator, chance, chance->repeat_bytes);
    /* After a full packet, a scrap of budget is better saved for the next chance. */
    size_t worthwhile = chance->packets ? header_bytes(replicator) : 1;
    if (chance->packets ? slots_due_count(&replicator->slots) : due_bytes(replicator, chance->now))
        return for_due >= worthwhile;
    return (chance->packets ? replicator->shared->packer.repeats.count
                            : has_repeats(replicator, chance)) &&
           for_repeats >= MAX(worthwhile, 2 * (size_t)RECORD_BYTES_ASSUMED);
}

static ExpiringRoom room_for_events(const Replicator *replicator, const Chance *chance,
                                    size_t records_bytes) {
    if (!chance->due_bytes || expiring_is_empty(&replicator->expiring)) return (ExpiringRoom){0};
    size_t state_bytes =
        chance->spent_bytes + (records_bytes ? header_bytes(replicator) + records_bytes : 0);
    bool state_waits = slots_due_count(&replicator->slots) || state_bytes > chance->spare_bytes;
    return (ExpiringRoom){.held_through = slots_held_through(&replicator->slots),
                          .unused_bytes = state_waits ? 0 : chance->spare_bytes - state_bytes,
                          .overhead_bytes = records_bytes ? 0 : header_bytes(replicator),
                          .packet_bytes =
                              room_for_records(replicator, chance, SIZE_MAX) - records_bytes};
}

static void send_packets(Replicator *replicator, Chance *chance, bool must_send) {
    Packer *packer = &replicator->shared->packer;
    packer_choose_repeats(packer, &replicator->slots, chance->copies);
    uint8_t events[PACKET_BYTES_MAX];
    while ((must_send && !chance->packets) || can_afford_more(replicator, chance) ||
           expiring_can_send(&replicator->expiring, room_for_events(replicator, chance, 0))) {
        SyncPacket packet = {.sequence = replicator->flight.next_sequence,
                             .epoch = replicator->epoch,
                             .tick = (Tick)chance->tick};
        if (!chance->packets) add_notes(replicator, chance, &packet);
        if (packet.has_echo) {
            bring_avatar_along(replicator);
            packer_choose_repeats(packer, &replicator->slots, chance->copies);
        }
        packet.records = pack_records(replicator, chance);
        packet.events = expiring_take(&replicator->expiring,
                                      room_for_events(replicator, chance, packet.records.size),
                                      chance->tick, events);
        if (chance->packets && !packet.records.size && !packet.events.size) return;
        chance->spent_bytes +=
            transmit(replicator, sync_packet_encode(&packet, &replicator->shared->packet),
                     (SentPacket){.has_echo = packet.has_echo, .has_view = packet.has_view},
                     &packer->batch, chance->now);
        chance->packets++;
        replicator->synced_at = chance->now;
    }
}

void replicator_prefetch(const Replicator *replicator) {
    slots_prefetch(&replicator->slots);
    prefetch(replicator->flight.packets.items, 3 * sizeof(SentPacket));
    prefetch(replicator->flight.slots.items, 1);
}

static void size_chance(const Replicator *replicator, Chance *chance) {
    double bytes = replicator->budget.sync_bytes;
    if (bytes <= 0) return;
    /* Smaller packets waste the link on headers, and larger ones age on the way. */
    double header = (double)header_bytes(replicator);
    double best_bytes = header + sqrt(header * (double)due_bytes(replicator, chance->now));
    chance->due_bytes = (size_t)fmax(bytes, best_bytes);
    chance->spare_bytes = chance->repeat_bytes = (size_t)bytes;
    if (chance->copies > 1)
        chance->repeat_bytes = (size_t)fmin(bytes, pacer_rate_with_repeats(&replicator->pacer) *
                                                       to_seconds(replicator->send_interval));
}

size_t replicator_send(Replicator *replicator, const View *view, Neighbors *candidates,
                       Progress progress, Micros now) {
    Replication *shared = replicator->shared;
    Flight *flight = &replicator->flight;
    Chance chance = {.tick = shared->universe->tick, .now = now};
    flight_forget_before(
        flight, chance.tick - (shared->schema->rewinds ? MIN(REWIND_TICKS_MAX, chance.tick) : 0));
    if (view)
        survey_update(&replicator->survey, &replicator->slots, view, &shared->viewing, candidates,
                      chance.tick);
    if (view && replicator->epoch) update_notes(replicator, view, progress, chance.tick);

    expiring_drop_late(&replicator->expiring, now);
    bool probing = is_probe_due(replicator, now);
    replicator->probes_unanswered += probing;
    chance.copies = probing ? COPIES_IN_A_PROBE : pacer_copies(&replicator->pacer);
    fill_budget(replicator, now);
    replicator->turn_at = now;
    size_chance(replicator, &chance);
    bool owes_heartbeat = now - replicator->synced_at >= replicator->heartbeat_interval;
    size_t allowed_bytes = chance.spare_bytes;
    if (!view) chance.due_bytes = chance.spare_bytes = chance.repeat_bytes = 0;
    if (view || owes_heartbeat) send_packets(replicator, &chance, owes_heartbeat);
    if (!chance.packets &&
        (probing || replicator->reliable_bytes >= RELIABLE_BYTES_BETWEEN_PACKETS))
        replicator_send_probe(replicator, now);
    expiring_earn_share(&replicator->expiring, MAX(chance.spare_bytes, chance.spent_bytes));

    if (view && (slots_due_count(&replicator->slots) ||
                 (shared->packer.repeats.count && pacer_grows_for_repeats(&replicator->pacer)) ||
                 expiring_waits_for_budget(&replicator->expiring, &replicator->slots)))
        pacer_on_held_back(&replicator->pacer, now);
    return allowed_bytes - MIN(chance.spent_bytes, allowed_bytes);
}
