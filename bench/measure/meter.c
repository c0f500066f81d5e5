#include "bench/measure/meter.h"

#include <math.h>

/* Turns the growth of a count of bits into kbit/s. */
#define GROWTH(member) ((double)(last->member - first->member) / to_millis(last->at - first->at))

static void find_headers(Bandwidth *bandwidth) {
    bandwidth->headers = bandwidth->total - bandwidth->undelivered - bandwidth->state -
                         bandwidth->repeats - bandwidth->commands - bandwidth->acks;
}

void meter_bandwidth(const MeterReading *first, const MeterReading *last, Bandwidth *down,
                     Bandwidth *up) {
    *down = (Bandwidth){.total = 8 * GROWTH(link[LINK_DOWN].offered.wire_bytes),
                        .state = GROWTH(traffic.state_bits),
                        .repeats = GROWTH(traffic.repeat_bits),
                        .commands = 8 * GROWTH(traffic.received_message_bytes)};
    down->undelivered = fmax(down->total - 8 * GROWTH(link[LINK_DOWN].delivered.wire_bytes), 0);
    /* The client counts what it sends, delivered or not. */
    *up = (Bandwidth){.total = 8 * GROWTH(link[LINK_UP].offered.wire_bytes),
                      .commands = 8 * GROWTH(traffic.sent_command_bytes),
                      .acks = 8 * GROWTH(traffic.sent_ack_bytes)};
    find_headers(down);
    find_headers(up);
}

double meter_move_record_bytes(const MeterReading *first, const MeterReading *last) {
    double records = GROWTH(traffic.move_records);
    return records > 0 ? GROWTH(traffic.move_bits) / records / 8 : NAN;
}
