#include "native-client/session/input_log.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"
#include "support/numbers.h"

#include <math.h>
#include <string.h>

#define INTERVAL_MIN MILLIS(33)
#define INTERVAL_MAX MILLIS(400)
#define REPEAT_INTERVAL MILLIS(50)
#define REFRESH_INTERVAL MILLIS(250)
#define FRAME MILLIS(17)
#define SILENCE_IGNORED MILLIS(250)
#define CHANGE_LIFETIME SECONDS(4) /* After that, a press is no longer what the player wants. */

/* Without input_per_tick, how far a packet may go ahead of the pace, and one with an edge. */
#define CREDIT MILLIS(100)
#define EDGE_CREDIT MILLIS(250)

#define QUEUEING_IGNORED MILLIS(40)     /* An echo waits for the server's next packet. */
#define QUEUEING_RISE_MAX MILLIS(10)    /* With each answer. Loss delays only some of them. */
#define QUICKEST_AGEING (MILLIS(1) / 4) /* With each answer, so a longer path becomes usual. */

enum {
    COPIES_MAX = 4, /* That the clock allows for in advance. It follows whatever more is needed. */
    BYTES_PER_SECOND = 1550, /* With acks and ENet's pings, this stays under 20 kbit/s. */
    EDGES_PER_SECOND = 240,
    EDGE_BURST = 64,
    CHANGES_MAX = 256,
    CHANGES_PER_INTERVAL = 3 /* With input_per_tick. Otherwise one. */
};

static const double LATE_SHARE = 0.0002;

static void drop_oldest(InputLog *log, size_t count) {
    if (!count) return;
    LoggedInput *items = log->unreceived.items;
    for (size_t i = 0; i < count; i++) value_release(&items[i].change.value);
    log->unreceived.count -= count;
    memmove(items, items + count, log->unreceived.count * sizeof *items);
}

static void drop_expired(InputLog *log, Micros now) {
    size_t count = 0;
    while (count + 1 < log->unreceived.count &&
           now - log->unreceived.items[count].logged_at > CHANGE_LIFETIME)
        count++;
    drop_oldest(log, count);
}

void input_log_free(InputLog *log) {
    drop_oldest(log, log->unreceived.count);
    free(log->unreceived.items);
    value_release(&log->newest.change.value);
    value_release(&log->wanted);
    value_release(&log->zero);
}

void input_log_restart(InputLog *log, const FreshetSchema *schema) {
    FreshetValue wanted = log->wanted;
    log->wanted = freshet_none();
    input_log_free(log);
    *log = (InputLog){.schema = schema,
                      .wanted = wanted,
                      .newest.logged_at = LONG_AGO,
                      .edges = rate_limit(EDGES_PER_SECOND, EDGE_BURST)};
    Arena arena = {0};
    value_assign(&log->zero, value_zero(&schema->input, &arena));
    arena_free(&arena);
    value_assign(&log->newest.change.value, log->zero);
    input_log_resume(log);
}

static bool is_held(const InputLog *log) {
    return !value_equal(log->newest.change.value, log->zero);
}

void input_log_resume(InputLog *log) {
    for (size_t i = 0; i < log->unreceived.count; i++)
        log->unreceived.items[i].first_sent_at = NEVER;
    log->was_released = is_held(log);
    log->streamed = 0;
    log->sent_at = log->next_send_at = LONG_AGO;
    log->interval = INTERVAL_MIN;
    log->quickest_answer = NEVER;
    log->queueing = log->slowing = 0;
}

static FreshetValue wanted(const InputLog *log) {
    return log->wanted.type ? log->wanted : log->zero;
}

/* With input_per_tick the clock has allowed for the wait, and needs the pace to be even. */
static Micros paced_at(const InputLog *log) {
    if (log->schema->input_per_tick) return log->next_send_at;
    return log->next_send_at - (log->has_unsent_edge ? EDGE_CREDIT : CREDIT);
}

Micros input_log_adds_at(const InputLog *log) {
    if (log->unreceived.count == CHANGES_MAX ||
        (!log->was_released && value_equal(log->newest.change.value, wanted(log))))
        return NEVER;
    Micros logged_at = log->newest.logged_at;
    return log->schema->input_per_tick ? logged_at + log->interval / CHANGES_PER_INTERVAL
                                       : MAX(logged_at + INTERVAL_MIN, paced_at(log));
}

bool input_log_is_due(InputLog *log, bool is_forced, Micros now) {
    drop_expired(log, now);
    Micros due_at = input_log_adds_at(log);
    if (due_at == NEVER) return false;
    bool is_edge =
        input_has_edge(log->newest.change.value, wanted(log)) && rate_limit_take(&log->edges, now);
    log->has_unsent_edge |= is_edge;
    return is_edge || is_forced || now >= due_at;
}

const InputChange *input_log_add(InputLog *log, InputChange next, Micros lead, Micros now) {
    InputChange *last = &log->newest.change;
    /* The server keeps their order, so a clock that was set back cannot take a stamp with it. */
    int32_t behind_ticks = last->number ? ticks_since(last->tick, next.tick) : 0;
    if (behind_ticks > 0 && behind_ticks <= INPUT_SECONDS_MAX * (int32_t)log->schema->tick_rate)
        next.tick = last->tick;
    next.number = last->number + 1;
    value_release(&last->value);
    LoggedInput logged = {next, now, NEVER, lead};
    log->newest = logged;
    value_assign(&last->value, wanted(log));
    value_assign(&logged.change.value, wanted(log));
    ARRAY_PUSH(log->unreceived, logged);
    log->was_released = false;
    return last;
}

/* When every answer is slow, we are probably filling the uplink ourselves. Slowing down is quick
 * and speeding up is not, so that the queue empties. */
static void note_answer(InputLog *log, Micros answer) {
    log->quickest_answer = MIN(log->quickest_answer, answer - QUICKEST_AGEING) + QUICKEST_AGEING;
    log->queueing = MIN(answer - log->quickest_answer, log->queueing + QUEUEING_RISE_MAX);
    log->slowing = MAX(log->queueing - QUEUEING_IGNORED, log->slowing - log->slowing / 64);
}

Micros input_log_confirm(InputLog *log, uint32_t received, bool is_released, Micros now) {
    if (received > log->newest.change.number) return 0;
    if (received == log->newest.change.number && is_released) log->was_released = is_held(log);
    const LoggedInput *items = log->unreceived.items;
    size_t count = 0;
    while (count < log->unreceived.count && items[count].change.number <= received) count++;
    if (!count) return 0;

    if (items[count - 1].first_sent_at != NEVER)
        note_answer(log, now - items[count - 1].first_sent_at);
    Micros lead = items[0].lead;
    drop_oldest(log, count);
    return lead;
}

Micros input_log_sends_at(const InputLog *log) {
    size_t count = log->unreceived.count;
    if (!count) return is_held(log) ? MAX(log->sent_at + REFRESH_INTERVAL, paced_at(log)) : NEVER;
    if (log->unreceived.items[count - 1].first_sent_at == NEVER) return paced_at(log);
    return MAX(log->sent_at + REPEAT_INTERVAL, paced_at(log));
}

/* Moves `next` past the changes that fit. With none left to send, the newest keeps the input held.
 */
static Bytes encode(InputLog *log, size_t *next, Buffer *out, Micros now) {
    InputChange changes[INPUT_CHANGES_MAX] = {log->newest.change};
    size_t count = MIN(log->unreceived.count - *next, INPUT_CHANGES_MAX);
    for (size_t i = 0; i < count; i++) changes[i] = log->unreceived.items[*next + i].change;
    InputMessage message = {log->schema->input_per_tick, changes, MAX(count, 1)};
    Bytes bytes = input_encode(&log->schema->input, &message, out);
    for (size_t i = 0; i < MIN(count, message.count); i++) {
        LoggedInput *sent = &log->unreceived.items[(*next)++];
        sent->first_sent_at = MIN(sent->first_sent_at, now);
    }
    log->sent_at = now;
    log->has_unsent_edge = false;
    return bytes;
}

/* A link that has stopped answering gets less, too. */
static Micros choose_interval(const InputLog *log, size_t wire_bytes, Micros now) {
    Micros interval = SECONDS(1) * (Micros)wire_bytes / BYTES_PER_SECOND;
    Micros slowed = log->slowing;
    if (log->unreceived.count) {
        Micros usual = log->quickest_answer == NEVER ? 0 : log->quickest_answer;
        slowed = MAX(slowed,
                     (now - log->unreceived.items[0].first_sent_at - usual - SILENCE_IGNORED) / 6);
    }
    return CLAMP(interval + slowed, INTERVAL_MIN, INTERVAL_MAX);
}

void input_log_send(InputLog *log, Peer *peer, Buffer *scratch, Micros now) {
    Bytes message = encode(log, &(size_t){0}, scratch, now);
    peer_send_packet(peer, message);
    log->interval = choose_interval(log, message.size + peer_packet_overhead_bytes(peer), now);
    /* A program that sends only in its frames still keeps the pace on average. */
    log->next_send_at = (now - log->next_send_at < FRAME ? log->next_send_at : now) + log->interval;
}

void input_log_stream(InputLog *log, Peer *peer, Buffer *scratch, Micros now) {
    size_t next = log->unreceived.count;
    while (next && log->unreceived.items[next - 1].change.number > log->streamed) next--;
    while (next < log->unreceived.count) peer_send_message(peer, encode(log, &next, scratch, now));
    log->streamed = log->newest.change.number;
}

Micros input_log_sending_time(const InputLog *log, double loss) {
    double copies = ceil(log2(LATE_SHARE) / log2(CLAMP(loss, LATE_SHARE, 0.5)));
    return (Micros)fmin(copies, COPIES_MAX) * MAX(log->interval, REPEAT_INTERVAL) + FRAME;
}
