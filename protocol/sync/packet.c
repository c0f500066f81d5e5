#include "protocol/sync/packet.h"

#include "protocol/bounds.h"
#include "protocol/values/value.h"

#include <assert.h>

static_assert(SYNC_ENVELOPE_BYTES_MAX + RECORD_BYTES_MAX + SEALING_BYTES <= PACKET_BYTES_MAX,
              "a record never fragments");

static FreshetValue note(bool present, const FreshetValue *items, size_t count) {
    return present ? freshet_list(items, count) : freshet_none();
}

Bytes sync_packet_encode(const SyncPacket *packet, Buffer *out) {
    const Echo *echo = &packet->echo;
    const ViewNote *view = &packet->view;
    const StatusNote *status = &packet->status;
    FreshetValue echo_items[] = {freshet_int(echo->commands), freshet_int(echo->input),
                                 freshet_int(echo->input_age_ticks),
                                 freshet_int(echo->released_input),
                                 freshet_bytes(echo->step_report.data, echo->step_report.size)};
    size_t echo_count = echo->step_report.size ? 5 : echo->released_input ? 4 : 3;
    FreshetValue view_items[] = {freshet_reference(view->entity), freshet_int(view->point.x),
                                 freshet_int(view->point.y), freshet_int(view->radius_units),
                                 freshet_int(view->point.z)};
    FreshetValue status_items[] = {freshet_int(status->players), freshet_int(status->rtt_ms),
                                   freshet_int(status->loss_permille),
                                   freshet_int(status->rate_bytes_per_s),
                                   freshet_int(status->ack_interval_ms)};
    FreshetValue items[] = {
        freshet_int(packet->sequence),
        freshet_int(packet->epoch),
        freshet_int(packet->tick),
        freshet_bytes(packet->records.data, packet->records.size),
        note(packet->has_echo, echo_items, echo_count),
        note(packet->has_view, view_items, COUNT_OF(view_items) - !view->point.z),
        note(packet->has_status, status_items, COUNT_OF(status_items)),
        packet->events.size ? freshet_bytes(packet->events.data, packet->events.size)
                            : freshet_none()};
    size_t count = COUNT_OF(items);
    while (items[count - 1].type == FRESHET_NONE) count--;
    return message_encode(out, MESSAGE_SYNC, freshet_list(items, count), STRUCTS_AS_ARRAYS);
}

/* A note that is absent or unreadable is simply not there. */

static bool read_echo(Items items, Echo *echo) {
    echo->commands = take_u32(&items);
    echo->input = take_u32(&items);
    echo->input_age_ticks = take_u32(&items);
    echo->released_input = items.left ? take_u32(&items) : 0;
    echo->step_report = items.left ? take_bytes(&items) : (Bytes){0};
    return !items.failed;
}

static bool read_view(Items items, ViewNote *view) {
    view->entity = take_uint(&items, SAFE_INTEGER_MAX);
    view->point.x = (int32_t)take_uint(&items, INT32_MAX);
    view->point.y = (int32_t)take_uint(&items, INT32_MAX);
    view->radius_units = take_u32(&items);
    view->point.z = items.left ? (int32_t)take_uint(&items, INT32_MAX) : 0;
    return !items.failed;
}

static bool read_status(Items items, StatusNote *status) {
    status->players = take_u32(&items);
    status->rtt_ms = (uint16_t)take_uint(&items, UINT16_MAX);
    status->loss_permille = (uint16_t)take_uint(&items, UINT16_MAX);
    status->rate_bytes_per_s = take_u32(&items);
    status->ack_interval_ms = (uint16_t)take_uint(&items, UINT16_MAX);
    return !items.failed;
}

bool sync_packet_decode(Items items, SyncPacket *packet) {
    packet->sequence = (Sequence)take_uint(&items, UINT16_MAX);
    packet->epoch = (uint8_t)take_uint(&items, UINT8_MAX);
    packet->tick = take_u32(&items);
    packet->records = take_bytes(&items);
    packet->has_echo = read_echo(items_of(take_value(&items)), &packet->echo);
    packet->has_view = read_view(items_of(take_value(&items)), &packet->view);
    packet->has_status = read_status(items_of(take_value(&items)), &packet->status);
    FreshetValue events = take_value(&items);
    packet->events = events.type == FRESHET_BYTES ? value_bytes(events) : (Bytes){0};
    return !items.failed;
}
