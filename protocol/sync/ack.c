#include "protocol/sync/ack.h"

void applied_add(Applied *applied, Sequence sequence) {
    int distance = sequence_distance(sequence, applied->newest);
    uint64_t with_newest = (uint64_t)applied->earlier << 1 | 1;
    applied->earlier = distance > ACK_EARLIER_BITS ? 0 : (uint32_t)(with_newest << (distance - 1));
    applied->newest = sequence;
}

bool applied_has(Applied applied, Sequence sequence) {
    int age = sequence_distance(applied.newest, sequence);
    return age == 0 || (age > 0 && age <= ACK_EARLIER_BITS && applied.earlier >> (age - 1) & 1);
}

static uint16_t take_u16(Items *items) {
    return (uint16_t)take_uint(items, UINT16_MAX);
}

static Applied take_applied(Items *items) {
    Sequence newest = take_u16(items);
    return (Applied){newest, take_u32(items)};
}

Bytes ack_encode(const Ack *ack, Buffer *out) {
    return MESSAGE(out, MESSAGE_ACK, freshet_int(ack->applied.newest),
                   freshet_int(ack->applied.earlier), freshet_int(ack->held_ms),
                   freshet_int(ack->arrival_ms), freshet_int(ack->blind_ms),
                   freshet_int(ack->events));
}

/* A tab that slept for minutes reports more than 16 bits hold. */
static uint16_t take_duration_ms(Items *items) {
    uint64_t duration_ms = take_uint(items, UINT64_MAX);
    return (uint16_t)MIN(duration_ms, UINT16_MAX);
}

bool ack_decode(Items items, Ack *ack) {
    ack->applied = take_applied(&items);
    ack->held_ms = take_duration_ms(&items);
    ack->arrival_ms = take_u16(&items);
    ack->blind_ms = take_duration_ms(&items);
    ack->events = take_u32(&items);
    return !items.failed;
}

Bytes sight_encode(const Sight *sight, Buffer *out) {
    return MESSAGE(out, MESSAGE_SIGHT, freshet_int(sight->render_tick),
                   freshet_int(sight->render_256ths), freshet_int(sight->applied.newest),
                   freshet_int(sight->applied.earlier));
}

bool sight_decode(Items items, Sight *sight) {
    sight->render_tick = take_u32(&items);
    sight->render_256ths = (uint8_t)take_uint(&items, UINT8_MAX);
    sight->applied = take_applied(&items);
    return !items.failed;
}

Bytes probe_encode(Sequence sequence, Buffer *out) {
    return MESSAGE(out, MESSAGE_PROBE, freshet_int(sequence));
}

bool probe_decode(Items items, Sequence *sequence) {
    *sequence = (Sequence)take_uint(&items, UINT16_MAX);
    return !items.failed;
}
