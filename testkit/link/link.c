#include "testkit/link/link.h"

#include "support/memory.h"
#include "testkit/link/bulk.h"

#include <math.h>

enum {
    /* Past the bottleneck: a bound for unlimited rates, and for a receiver that stops reading. */
    IN_FLIGHT_BYTES_MAX = 8 << 20,
    DEFAULT_REORDER_MS = 60,
    /* Linux's least retransmission timeout, and how often it doubles here. */
    TIMEOUT_MS_MIN = 200,
    TIMEOUT_DOUBLINGS_MAX = 5
};

/* One direction. It works only when asked: lane_at replays what has happened since the last call.
 */
typedef struct Lane {
    const LinkOptions *options;
    LinkDirection direction;
    Micros now;
    LinkConditions conditions;
    Micros conditions_until;

    Bottleneck bottleneck;
    Line in_order, held_back; /* Past the bottleneck. */
    Parcel *received;         /* Lent to the caller. */
    Bulk bulk;

    /* One source for each effect, so that turning one on leaves the others as they were. */
    Loss loss, retransmission_loss;
    Random jitter, reordering, duplication;
    LinkCounters counters;
} Lane;

struct Link {
    LinkOptions options;
    Lane lanes[LINK_DIRECTIONS];
};

static void reread_options(Lane *lane) {
    lane->conditions = schedule_conditions(lane->options, lane->direction, lane->now);
    lane->conditions_until = schedule_next_change(lane->options, lane->now);
    lane->bottleneck.bits_per_s = (int64_t)ceil(lane->conditions.rate_kbit_per_s * 1e3);
    lane->bottleneck.bucket_bytes = lane->options->bucket_bytes;
    lane->bottleneck.limit_bytes = lane->conditions.queue_bytes;
}

Link *link_create(const LinkOptions *options) {
    Link *link = NEW(Link);
    link->options = *options;
    Random seeds = {options->seed};
    for (LinkDirection direction = 0; direction < LINK_DIRECTIONS; direction++) {
        Lane *lane = &link->lanes[direction];
        *lane = (Lane){.options = &link->options, .direction = direction, .now = LONG_AGO};
        Random *sources[] = {&lane->loss.random, &lane->retransmission_loss.random,
                             &lane->jitter,      &lane->reordering,
                             &lane->duplication, &lane->bulk.loss.random};
        for (size_t i = 0; i < COUNT_OF(sources); i++) sources[i]->state = random_next(&seeds);
        reread_options(lane);
    }
    return link;
}

void link_destroy(Link *link) {
    for (Lane *lane = link->lanes; lane < link->lanes + LINK_DIRECTIONS; lane++) {
        line_free(&lane->bottleneck.queue);
        line_free(&lane->in_order);
        line_free(&lane->held_back);
        line_free(&lane->bulk.feedback);
        free(lane->received);
    }
    free(link);
}

static Micros from_millis(double duration_ms) {
    return llround(duration_ms * 1e3);
}

static void count(LinkCount *total, int64_t wire_bytes) {
    total->packets++;
    total->wire_bytes += wire_bytes;
}

static int64_t segments_in(size_t payload_bytes) {
    return payload_bytes ? ((int64_t)payload_bytes - 1) / LINK_SEGMENT_BYTES + 1 : 1;
}

static bool flight_is_full(const Lane *lane) {
    return lane->in_order.wire_bytes + lane->held_back.wire_bytes >= IN_FLIGHT_BYTES_MAX;
}

static Micros draw_delay(Lane *lane) {
    double jitter_ms = lane->conditions.jitter_ms * random_between(&lane->jitter, -1, 1);
    return from_millis(MAX(lane->conditions.rtt_ms / 2 + jitter_ms, 0));
}

static bool draw_loss(Lane *lane) {
    return loss_strikes(&lane->loss, lane->conditions.loss_percent, lane->options->burst_packets);
}

static void launch_datagram(Lane *lane, Parcel *parcel) {
    const LinkOptions *options = lane->options;
    if (draw_loss(lane) || flight_is_full(lane)) {
        count(&lane->counters.dropped, parcel->wire_bytes);
        free(parcel);
        return;
    }
    Line *line = &lane->in_order;
    parcel->due = lane->now + draw_delay(lane);
    if (random_chance(&lane->reordering, options->reorder_percent / 100)) {
        parcel->due +=
            from_millis(options->reorder_ms > 0 ? options->reorder_ms : DEFAULT_REORDER_MS);
        line = &lane->held_back;
    }
    line_push(line, parcel);
    if (random_chance(&lane->duplication, options->duplicate_percent / 100)) {
        Parcel *twin = parcel_create(parcel_payload(parcel), parcel->wire_bytes);
        twin->due = parcel->due;
        line_push(line, twin);
    }
}

/* The acks of later segments reveal a first loss. After that only the timeout does. */
static Micros retransmission_wait(double rtt_ms, uint32_t failures) {
    if (failures == 1) return from_millis(1.5 * rtt_ms + 1);
    return from_millis(rtt_ms + TIMEOUT_MS_MIN) << MIN(failures - 2, TIMEOUT_DOUBLINGS_MAX);
}

static void launch_write(Lane *lane, Parcel *parcel) {
    int64_t segments = segments_in(parcel->payload_bytes);
    for (int64_t i = 0; i < segments; i++) {
        if (!draw_loss(lane)) continue;
        parcel->failures = 1;
        bottleneck_charge(&lane->bottleneck, parcel->wire_bytes / segments);
    }
    parcel->due = lane->now + (parcel->failures ? retransmission_wait(lane->conditions.rtt_ms, 1)
                                                : draw_delay(lane));
    line_push(&lane->in_order, parcel);
}

/* Only the front is looked at, as nothing can pass it. So `due` may be well in the past. */
static void retransmit(Lane *lane, Parcel *parcel) {
    LinkConditions then = schedule_conditions(lane->options, lane->direction, parcel->due);
    count(&lane->counters.retransmitted, parcel->wire_bytes);
    if (loss_strikes(&lane->retransmission_loss, then.loss_percent, 0)) {
        parcel->due += retransmission_wait(then.rtt_ms, ++parcel->failures);
    } else {
        parcel->due += from_millis(then.rtt_ms / 2);
        parcel->failures = 0;
    }
}

static void depart(Lane *lane) {
    Parcel *parcel = bottleneck_depart(&lane->bottleneck);
    if (parcel->bulk)
        bulk_on_departure(&lane->bulk, parcel, &lane->conditions, lane->now);
    else if (lane->options->stream)
        launch_write(lane, parcel);
    else
        launch_datagram(lane, parcel);
}

static void compete(Lane *lane) {
    if (lane->options->bulk_transfer && lane->direction == LINK_DOWN && lane->bottleneck.bits_per_s)
        bulk_send(&lane->bulk, &lane->bottleneck);
}

static Micros next_event(const Lane *lane) {
    Micros departure = bottleneck_departure(&lane->bottleneck, lane->now);
    Micros feedback = MAX(line_due(&lane->bulk.feedback), lane->now);
    return MIN(MIN(departure, feedback), lane->conditions_until);
}

static void pass_time(Lane *lane, Micros until) {
    if (until <= lane->now) return;
    bottleneck_run(&lane->bottleneck, until - lane->now);
    lane->now = until;
}

static Lane *lane_at(Link *link, LinkDirection direction, Micros now) {
    Lane *lane = &link->lanes[direction];
    for (Micros event; (event = next_event(lane)) <= now;) {
        pass_time(lane, event);
        if (lane->conditions_until <= event) {
            reread_options(lane);
        } else if (line_due(&lane->bulk.feedback) <= event) {
            bulk_on_feedback(&lane->bulk);
            compete(lane);
        } else {
            depart(lane);
        }
    }
    pass_time(lane, now);
    compete(lane);
    return lane;
}

void link_reconfigure(Link *link, const LinkOptions *options, Micros now) {
    Lane *down = lane_at(link, LINK_DOWN, now), *up = lane_at(link, LINK_UP, now);
    bool stream = link->options.stream;
    link->options = *options;
    link->options.stream = stream;
    reread_options(down);
    reread_options(up);
}

bool link_is_full(Link *link, LinkDirection direction, Micros now) {
    const Lane *lane = lane_at(link, direction, now);
    if (!lane->options->stream) return false;
    return !bottleneck_has_room(&lane->bottleneck, 1) || flight_is_full(lane);
}

static bool admit_datagram(Lane *lane, int64_t wire_bytes) {
    bool too_large = lane->options->mtu_bytes && wire_bytes > lane->options->mtu_bytes;
    if (!too_large && bottleneck_has_room(&lane->bottleneck, wire_bytes)) return true;
    count(&lane->counters.dropped, wire_bytes);
    if (!too_large) count(&lane->counters.overflowed, wire_bytes);
    return false;
}

bool link_send(Link *link, LinkDirection direction, Bytes payload, Micros now) {
    if (link_is_full(link, direction, now)) return false;
    Lane *lane = &link->lanes[direction];
    bool stream = lane->options->stream;
    int64_t header_bytes =
        stream ? segments_in(payload.size) * LINK_SEGMENT_HEADER_BYTES : LINK_DATAGRAM_HEADER_BYTES;
    int64_t wire_bytes = (int64_t)payload.size + header_bytes;
    count(&lane->counters.offered, wire_bytes);
    if (stream || admit_datagram(lane, wire_bytes))
        line_push(&lane->bottleneck.queue, parcel_create(payload, wire_bytes));
    return true;
}

bool link_receive(Link *link, LinkDirection direction, Micros now, Bytes *payload) {
    Lane *lane = lane_at(link, direction, now);
    free(lane->received);
    lane->received = NULL;

    Line *line = &lane->in_order;
    while (line_due(line) <= lane->now && line->front->failures) retransmit(lane, line->front);
    if (line_due(&lane->held_back) < line_due(line)) line = &lane->held_back;
    if (line_due(line) > lane->now) return false;

    lane->received = line_pop(line);
    count(&lane->counters.delivered, lane->received->wire_bytes);
    *payload = parcel_payload(lane->received);
    return true;
}

static bool has_own_queued(const Lane *lane) {
    const Parcel *parcel = lane->bottleneck.queue.front;
    while (parcel && parcel->bulk) parcel = parcel->next;
    return parcel;
}

Micros link_next_arrival_in(const Link *link, LinkDirection direction) {
    const Lane *lane = &link->lanes[direction];
    Micros arrival = MIN(line_due(&lane->in_order), line_due(&lane->held_back));
    Micros event = has_own_queued(lane) ? next_event(lane) : NEVER;
    return MIN(arrival, event);
}

LinkConditions link_conditions(const Link *link, LinkDirection direction, Micros now) {
    return schedule_conditions(&link->options, direction, now);
}

const LinkCounters *link_counters(const Link *link, LinkDirection direction) {
    return &link->lanes[direction].counters;
}
