#include "native-client/session/held_input.h"

#include "protocol/bounds.h"
#include "protocol/values/value.h"

#include <string.h>

#define INTERVAL_MIN MILLIS(33)
#define REPEAT_INTERVAL MILLIS(50)
#define REFRESH_INTERVAL MILLIS(250)

/* With the edges that go along, this stays under the server's limit for packets. */
enum {
    EARLY_SENDS_PER_SECOND = 60,
    EARLY_SEND_BURST = 64
};

static size_t item_count(FreshetValue value) {
    return value_has_items(value) ? value.length : 0;
}

static FreshetValue item_at(FreshetValue value, size_t index) {
    return index < item_count(value) ? value.as.items[index] : freshet_none();
}

/* Whether some member is zero in `before`, and not in `after`. */
static bool has_press(FreshetValue before, FreshetValue after) {
    for (size_t i = 0; i < item_count(after); i++)
        if (has_press(item_at(before, i), item_at(after, i))) return true;
    return !value_has_items(after) && value_is_zero(before) && !value_is_zero(after);
}

/* Whether some member is zero only in the middle one, or only in the other two. */
static bool has_blip(FreshetValue first, FreshetValue middle, FreshetValue last) {
    size_t count = MAX(item_count(first), item_count(middle));
    for (size_t i = 0; i < count; i++)
        if (has_blip(item_at(first, i), item_at(middle, i), item_at(last, i))) return true;
    bool is_zero = value_is_zero(middle);
    return !count && value_is_zero(first) != is_zero && value_is_zero(last) != is_zero;
}

static void drop_oldest_edge(HeldInput *input) {
    value_release(&input->edges[0].value);
    memmove(input->edges, input->edges + 1, --input->edge_count * sizeof *input->edges);
}

void held_input_restart(HeldInput *input) {
    while (input->edge_count) drop_oldest_edge(input);
    value_release(&input->current.value);
    *input = (HeldInput){.wanted = input->wanted,
                         .current.first_sent_at = LONG_AGO,
                         .early_sends = rate_limit(EARLY_SENDS_PER_SECOND, EARLY_SEND_BURST)};
}

void held_input_free(HeldInput *input) {
    value_release(&input->wanted);
    held_input_restart(input);
}

static bool is_confirmed(const HeldInput *input) {
    return input->confirmed_number == input->current.number;
}

static bool is_stale(const HeldInput *input) {
    FreshetValue sent = input->current.value;
    return input->expired ||
           (sent.type ? !value_equal(sent, input->wanted) : !value_is_zero(input->wanted));
}

bool held_input_must_precede(HeldInput *input, FreshetValue next, Micros now) {
    return has_blip(input->current.value, input->wanted, next) &&
           rate_limit_take(&input->early_sends, now);
}

bool held_input_is_urgent(HeldInput *input, Micros now) {
    return has_press(input->current.value, input->wanted) &&
           rate_limit_take(&input->early_sends, now);
}

bool held_input_advance(HeldInput *input, uint32_t commands_before, Micros now) {
    if (!is_stale(input)) return false;
    SentInput *current = &input->current;
    SentInput next = {current->number + 1, commands_before, .first_sent_at = now};
    if (has_press(current->value, input->wanted) || has_press(input->wanted, current->value)) {
        if (input->edge_count == INPUT_EDGES_MAX) drop_oldest_edge(input);
        input->edges[input->edge_count] = next;
        value_assign(&input->edges[input->edge_count++].value, input->wanted);
    }
    if (is_confirmed(input)) input->unconfirmed_since = now;
    value_release(&current->value);
    *current = next;
    value_assign(&current->value, input->wanted);
    input->expired = false;
    return true;
}

void held_input_on_echo(HeldInput *input, const Echo *echo, Micros now) {
    if (!echo->input) {
        /* It may have been applied and have expired, with every echo between lost. */
        input->expired |= is_confirmed(input)
                              ? !value_is_zero(input->current.value)
                              : now - input->current.first_sent_at >= INPUT_LIFETIME;
    } else if (echo->input != input->confirmed_number) {
        input->confirmed_number = echo->input;
        input->unconfirmed_since = now;
        while (input->edge_count && input->edges[0].number <= echo->input) drop_oldest_edge(input);
    }
}

Micros held_input_due_at(const HeldInput *input) {
    /* The longer an answer takes, the likelier it is that we are filling the uplink ourselves. */
    Micros slowed = is_confirmed(input) ? 0 : (input->sent_at - input->unconfirmed_since) / 8;
    if (is_stale(input))
        return input->current.first_sent_at + CLAMP(slowed, INTERVAL_MIN, REFRESH_INTERVAL);
    if (!is_confirmed(input))
        return input->sent_at + CLAMP(slowed, REPEAT_INTERVAL, REFRESH_INTERVAL);
    return value_is_zero(input->current.value) ? NEVER : input->sent_at + REFRESH_INTERVAL;
}

/* The current input shows the newest edge. Earlier ones go ahead of it in case they were lost,
 * unless they are too old to be what the player wants. */
static size_t list_to_send(const HeldInput *input, const SentInput *list[INPUT_EDGES_MAX],
                           Micros now) {
    size_t count = 0;
    for (size_t i = 0; i + 1 < input->edge_count; i++)
        if (now - input->edges[i].first_sent_at < INPUT_LIFETIME) list[count++] = &input->edges[i];
    list[count++] = &input->current;
    return count;
}

static Bytes encode(const SentInput *input, Buffer *out) {
    return MESSAGE(out, MESSAGE_INPUT, freshet_int(input->number),
                   freshet_int(input->commands_before), input->value);
}

void held_input_send(HeldInput *input, Peer *peer, Buffer *scratch, Micros now) {
    const SentInput *list[INPUT_EDGES_MAX];
    size_t count = list_to_send(input, list, now);
    for (size_t i = 0; i < count; i++) peer_send_packet(peer, encode(list[i], scratch));
    input->sent_at = now;
}

void held_input_stream(HeldInput *input, Peer *peer, Buffer *scratch, Micros now) {
    if (is_confirmed(input) || input->streamed_number == input->current.number) return;
    const SentInput *list[INPUT_EDGES_MAX];
    size_t count = list_to_send(input, list, now);
    for (size_t i = 0; i < count; i++)
        if (list[i]->number > input->streamed_number)
            peer_send_message(peer, encode(list[i], scratch));
    input->streamed_number = input->current.number;
    input->sent_at = now;
}
