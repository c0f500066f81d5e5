/* One turn of a replicator: what goes into its packets, and how many of them there are. */
#include "server/replication/replicator.h"

#include "protocol/sync/step_report.h"
#include "server/world/history.h"

#include <math.h>

#define STATUS_INTERVAL SECONDS(1)
#define PROBE_INTERVAL_STEP MILLIS(30)
#define PROBE_INTERVAL_MAX SECONDS(1)

enum {
    /* Only sync packets are acknowledged end to end, so some must go among the commands. */
    RELIABLE_BYTES_BETWEEN_PACKETS = 512,
    COPIES_IN_A_PROBE = 32,
    QUICK_REPEATS_MAX = 3,
};

typedef struct SyncTurn {
    const View *view;
    Stamp tick;
    Micros now;
    size_t due_bytes;    /* For packets with something new. It may run ahead of the rate. */
    size_t spare_bytes;  /* What the rate allows. */
    size_t repeat_bytes; /* Up to this, packets may also carry repeats. */
    unsigned copies;
    size_t spent_bytes;
    size_t packets;
} SyncTurn;

static size_t header_bytes(const Replicator *replicator) {
    return replicator->packet_overhead_bytes + SYNC_ENVELOPE_BYTES;
}

static void update_notes(Replicator *replicator, const View *view, Progress progress, Stamp tick) {
    const Progress *told = &replicator->progress;
    /* A client that steps its avatar needs a recent state to start from, even at rest. */
    bool is_stepped = replicator->shared->schema->game.input_per_tick && view->player;
    if (is_stepped || progress.commands != told->commands || progress.input != told->input ||
        progress.done_input != told->done_input)
        replicator->progress_delivery.changed = tick;
    replicator->progress = progress;

    /* While it follows an entity, the client knows the center better than we could tell it. */
    bool follows = view->world && world_find(view->world, view->followed);
    ViewNote note = {follows ? view->followed : 0, view->center,
                     view->radius / replicator->shared->schema->space.resolution};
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
    if (slot && slot->owned && !slots_is_settled(slots, slots_index_of(slots, slot)))
        slots_put_first(slots, slots_index_of(slots, slot));
}

static Bytes take_step_report(Replicator *replicator, const View *view, uint8_t *storage) {
    const Progress *progress = &replicator->progress;
    StepReport report = {.waiting_inputs =
                             MIN(progress->received_input - progress->done_input, UINT16_MAX),
                         .has_early = replicator->has_early_input,
                         .early_ticks = replicator->early_input_ticks};
    replicator->has_early_input = false;

    FreshetValue fields[FIELDS_MAX];
    const Entity *avatar = view->world ? world_find(view->world, view->followed) : NULL;
    if (avatar && view->player && avatar->owner == view->player) {
        for (size_t i = 0; i < avatar->field_count; i++) fields[i] = avatar->fields[i].value;
        report.avatar = (ExactState){avatar->kind, entity_exact_position(avatar),
                                     entity_exact_velocity(avatar), fields};
    }
    return step_report_encode(replicator->shared->schema, &report, storage);
}

static void add_notes(Replicator *replicator, const SyncTurn *turn, SyncPacket *packet,
                      uint8_t *report_storage) {
    const Progress *progress = &replicator->progress;
    const Pacer *pacer = &replicator->pacer;
    packet->has_echo = !delivery_is_settled(&replicator->progress_delivery) && turn->due_bytes &&
                       !replicator->others_waited;
    packet->echo = (Echo){progress->commands, progress->input,
                          progress->input ? (uint32_t)(turn->tick - progress->input_applied_at) : 0,
                          progress->input ? 0 : progress->done_input};
    if (packet->has_echo && replicator->shared->schema->game.input_per_tick)
        packet->echo.step_report = take_step_report(replicator, turn->view, report_storage);
    packet->has_view = !delivery_is_settled(&replicator->view_delivery);
    packet->view = replicator->view_note;
    Micros ack_interval = pacer_ack_interval(pacer, turn->now);
    packet->has_status = turn->now - replicator->status_at >= STATUS_INTERVAL ||
                         ack_interval != replicator->ack_interval_told;
    packet->status =
        (StatusNote){.players = replicator->shared->players,
                     .rtt_ms = (uint16_t)MIN((pacer->link.rtt + 999) / 1000, UINT16_MAX),
                     .loss_permille = (uint16_t)lround(pacer->link.loss * 1000),
                     .rate_bytes_per_s = (uint32_t)fmin(pacer->rate, UINT32_MAX),
                     .ack_interval_ms = (uint16_t)(ack_interval / 1000)};
    if (packet->has_echo) delivery_on_sent(&replicator->progress_delivery, turn->tick);
    if (packet->has_view) delivery_on_sent(&replicator->view_delivery, turn->tick);
    if (!packet->has_status) return;
    replicator->status_at = turn->now;
    replicator->players_told = packet->status.players;
    replicator->ack_interval_told = ack_interval;
}

static size_t room_for_records(const Replicator *replicator, const SyncTurn *turn,
                               size_t budget_bytes) {
    size_t used_bytes = turn->spent_bytes + header_bytes(replicator);
    return MIN(budget_bytes > used_bytes ? budget_bytes - used_bytes : 0,
               replicator->packet_bytes_max - SYNC_ENVELOPE_BYTES_MAX -
                   replicator->shared->schema->step_report_bytes_max);
}

static Bytes pack_records(Replicator *replicator, const SyncTurn *turn) {
    Slots *slots = &replicator->slots;
    Packer *packer = &replicator->workspace->packer;
    PackLimits limits = {.first_bytes =
                             turn->due_bytes ? room_for_records(replicator, turn, SIZE_MAX) : 0,
                         .due_bytes = room_for_records(replicator, turn, turn->due_bytes),
                         .spare_bytes = room_for_records(replicator, turn, turn->repeat_bytes),
                         .others_first = replicator->others_waited};
    Bytes records = packer_fill(packer, slots, replicator->shared->schema, &limits);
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

static bool has_repeats(const Replicator *replicator, const SyncTurn *turn) {
    return replicator->workspace->packer.repeats.count ||
           delivery_wants_repeat(&replicator->progress_delivery, turn->copies) ||
           delivery_wants_repeat(&replicator->view_delivery, turn->copies);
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

static bool can_afford_more(const Replicator *replicator, const SyncTurn *turn) {
    size_t for_due = room_for_records(replicator, turn, turn->due_bytes);
    size_t for_repeats = room_for_records(replicator, turn, turn->repeat_bytes);
    /* After a full packet, a scrap of budget is better saved for the next turn. */
    size_t worthwhile = turn->packets ? header_bytes(replicator) : 1;
    if (turn->packets ? slots_due_count(&replicator->slots) : due_bytes(replicator, turn->now))
        return for_due >= worthwhile;
    return (turn->packets ? replicator->workspace->packer.repeats.count
                          : has_repeats(replicator, turn)) &&
           for_repeats >= MAX(worthwhile, 2 * (size_t)RECORD_BYTES_ASSUMED);
}

static ExpiringRoom room_for_events(const Replicator *replicator, const SyncTurn *turn,
                                    size_t records_bytes) {
    if (!turn->due_bytes || expiring_is_empty(&replicator->expiring)) return (ExpiringRoom){0};
    size_t state_bytes =
        turn->spent_bytes + (records_bytes ? header_bytes(replicator) + records_bytes : 0);
    bool state_waits = slots_due_count(&replicator->slots) || state_bytes > turn->spare_bytes;
    return (ExpiringRoom){.held_through = slots_held_through(&replicator->slots),
                          .unused_bytes = state_waits ? 0 : turn->spare_bytes - state_bytes,
                          .overhead_bytes = records_bytes ? 0 : header_bytes(replicator),
                          .packet_bytes =
                              room_for_records(replicator, turn, SIZE_MAX) - records_bytes};
}

static void send_packets(Replicator *replicator, SyncTurn *turn, bool must_send) {
    Packer *packer = &replicator->workspace->packer;
    packer_choose_repeats(packer, &replicator->slots, turn->copies);
    uint8_t events[PACKET_BYTES_MAX], report[RECORD_BYTES_MAX];
    while ((must_send && !turn->packets) || can_afford_more(replicator, turn) ||
           expiring_can_send(&replicator->expiring, room_for_events(replicator, turn, 0))) {
        SyncPacket packet = {.sequence = replicator->flight.next_sequence,
                             .epoch = replicator->epoch,
                             .tick = (Tick)turn->tick};
        if (!turn->packets) add_notes(replicator, turn, &packet, report);
        if (packet.has_echo) {
            bring_avatar_along(replicator);
            packer_choose_repeats(packer, &replicator->slots, turn->copies);
        }
        packet.records = pack_records(replicator, turn);
        packet.events = expiring_take(&replicator->expiring,
                                      room_for_events(replicator, turn, packet.records.size),
                                      turn->tick, events, replicator->workspace->expiring_bits);
        if (turn->packets && !packet.records.size && !packet.events.size) return;
        turn->spent_bytes += replicator_transmit(
            replicator, sync_packet_encode(&packet, &replicator->workspace->packet),
            (SentPacket){.has_echo = packet.has_echo, .has_view = packet.has_view}, &packer->batch,
            turn->now);
        turn->packets++;
        replicator->synced_at = turn->now;
        if (packet.records.size) replicator->recorded_at = turn->now;
        /* The next would push this turn's first out of the log, and make its slots due again. */
        if (turn->packets == PACKETS_IN_FLIGHT_MAX) return;
    }
}

static void set_allowances(const Replicator *replicator, SyncTurn *turn) {
    double bytes = replicator->budget.sync_bytes;
    if (bytes <= 0) return;
    /* Smaller packets waste the link on headers, and larger ones age on the way. */
    double header = (double)header_bytes(replicator);
    double best_bytes = header + sqrt(header * (double)due_bytes(replicator, turn->now));
    turn->due_bytes = (size_t)fmax(bytes, best_bytes);
    turn->spare_bytes = turn->repeat_bytes = (size_t)bytes;
    double for_repeats =
        pacer_rate_with_repeats(&replicator->pacer) * to_seconds(replicator->send_interval);
    if (turn->copies > 1)
        turn->repeat_bytes = (size_t)fmin(bytes, fmax(for_repeats, SMALL_PACKET_BYTES));
}

/* A change is alone if the turn before had none. */
static void count_quick_repeats(Replicator *replicator, Micros now) {
    replicator->quick_repeats += replicator->repeats_at_once;
    if (!slots_due_count(&replicator->slots)) return;
    replicator->change_is_alone =
        2 * (now - replicator->changed_at) > 3 * replicator->send_interval;
    replicator->changed_at = now;
    replicator->quick_repeats = 0;
}

size_t replicator_send(Replicator *replicator, const View *view, Progress progress, Micros now) {
    Replication *shared = replicator->shared;
    Flight *flight = &replicator->flight;
    SyncTurn turn = {.view = view, .tick = shared->universe->tick, .now = now};
    Stamp rewind_ticks = shared->schema->rewinds ? rewind_ticks_max(&shared->schema->space) : 0;
    flight_forget_before(flight, turn.tick - MIN(rewind_ticks, turn.tick));
    if (view && replicator->epoch) update_notes(replicator, view, progress, turn.tick);

    expiring_drop_late(&replicator->expiring, now);
    bool probing = is_probe_due(replicator, now);
    replicator->probes_unanswered += probing;
    probing |= replicator->repeats_at_once && flight_packets_out(flight);
    count_quick_repeats(replicator, now);
    unsigned copies = pacer_copies(&replicator->pacer);
    /* Copies in adjacent ticks are often lost together, so they do not replace the later ones. */
    turn.copies = probing ? COPIES_IN_A_PROBE : copies + replicator->quick_repeats;
    replicator_fill_budget(replicator, now);
    replicator->turn_at = now;
    set_allowances(replicator, &turn);
    bool owes_heartbeat = now - replicator->synced_at >= replicator->heartbeat_interval;
    size_t allowed_bytes = turn.spare_bytes;
    if (!view) turn.due_bytes = turn.spare_bytes = turn.repeat_bytes = 0;
    if (view || owes_heartbeat) send_packets(replicator, &turn, owes_heartbeat);
    if (!turn.packets && (probing || replicator->reliable_bytes >= RELIABLE_BYTES_BETWEEN_PACKETS))
        replicator_send_probe(replicator, now);
    expiring_earn_share(&replicator->expiring, MAX(turn.spare_bytes, turn.spent_bytes));

    if (view && (slots_due_count(&replicator->slots) ||
                 (replicator->workspace->packer.repeats.count &&
                  pacer_grows_for_repeats(&replicator->pacer)) ||
                 expiring_waits_for_budget(&replicator->expiring, &replicator->slots)))
        pacer_on_held_back(&replicator->pacer, now);
    bool is_wanted = replicator->change_is_alone &&
                     replicator->quick_repeats < MIN(copies - 1, QUICK_REPEATS_MAX);
    replicator->repeats_at_once =
        pacer_repeats_at_once(&replicator->pacer, is_wanted, flight_oldest_sent_at(flight), now);
    return allowed_bytes - MIN(turn.spent_bytes, allowed_bytes);
}
