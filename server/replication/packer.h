/* Fills one packet with records: the player's own, then the others in turn, then repeats. */
#pragma once

#include "protocol/bounds.h"
#include "server/replication/bodies.h"
#include "server/replication/slots.h"

/* Records are seldom shorter, so this many bytes a record picks enough to fill a packet. */
enum {
    SHORT_RECORD_BYTES = 5,
    CHOSEN_MAX = PACKET_BYTES_MAX / SHORT_RECORD_BYTES + 1
};

/* Scratch that one thread's connections share. Zero is ready to use. */
typedef struct Packer {
    SlotList repeats; /* Still to go in this tick; the last goes first. */
    SlotList batch;   /* After packing: the slots that were written. */
    SlotRecord chosen[CHOSEN_MAX];
    Turn taken[CHOSEN_MAX]; /* The turns of those that are due. */
    uint8_t storage[PACKET_BYTES_MAX];
    Bodies bodies;
} Packer;

/* In bytes of records, and PACKET_BYTES_MAX at most. */
typedef struct PackLimits {
    size_t first_bytes; /* If only one record goes. It may be larger than the budget. */
    size_t due_bytes;
    size_t spare_bytes;
    bool others_first;
} PackLimits;

/* Chooses the slots that should go again, those sent least often first. */
void packer_choose_repeats(Packer *packer, const Slots *slots, unsigned copies_wanted);

Bytes packer_fill(Packer *packer, Slots *slots, const Schema *schema, const PackLimits *limits);
void packer_free(Packer *packer);
