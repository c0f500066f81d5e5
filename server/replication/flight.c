#include "server/replication/flight.h"

#include <string.h>

/* A first view takes far more than these. */
enum {
    USUAL_PACKETS = 4,
    USUAL_SLOTS = 256
};

void flight_add(Flight *flight, SentPacket packet, const SlotIndex *slots, size_t slot_count) {
    flight->sent_bytes += packet.wire_bytes;
    packet.total_bytes = flight->sent_bytes;
    packet.sequence = flight->next_sequence++;
    packet.slot_count = (uint16_t)slot_count;
    ARRAY_PUSH(flight->packets, packet);
    ARRAY_RESERVE(flight->slots, flight->slots.count + slot_count);
    if (slot_count)
        memcpy(flight->slots.items + flight->slots.count, slots, slot_count * sizeof *slots);
    flight->slots.count += slot_count;
}

void flight_extend_newest(Flight *flight, size_t wire_bytes) {
    flight->sent_bytes += wire_bytes;
    if (!flight_packets_out(flight)) return;
    SentPacket *newest = &flight->packets.items[flight->packets.count - 1];
    newest->wire_bytes += (uint32_t)wire_bytes;
    newest->total_bytes = flight->sent_bytes;
}

size_t flight_decided_by(const Flight *flight, Sequence newest) {
    size_t later = (Sequence)(flight->next_sequence - 1 - newest);
    return later < flight_packets_out(flight) ? flight_packets_out(flight) - later : 0;
}

SentPacket *flight_decide_next(Flight *flight, const SlotIndex **slots) {
    SentPacket *packet = &flight->packets.items[flight->known_packets++];
    *slots = flight->slots.items + flight->known_slots;
    flight->known_slots += packet->slot_count;
    flight->known_bytes = packet->total_bytes;
    return packet;
}

void flight_forget_before(Flight *flight, Stamp tick) {
    size_t packets = 0, slots = 0;
    while (packets < flight->known_packets && flight->packets.items[packets].tick < tick)
        slots += flight->packets.items[packets++].slot_count;
    if (!packets) return;
    flight->known_packets -= packets;
    flight->known_slots -= slots;
    flight->packets.count -= packets;
    flight->slots.count -= slots;
    memmove(flight->packets.items, flight->packets.items + packets,
            flight->packets.count * sizeof(SentPacket));
    memmove(flight->slots.items, flight->slots.items + slots,
            flight->slots.count * sizeof(SlotIndex));
    ARRAY_TRIM(flight->packets, USUAL_PACKETS);
    ARRAY_TRIM(flight->slots, USUAL_SLOTS);
}

void flight_free(Flight *flight) {
    free(flight->packets.items);
    free(flight->slots.items);
}
