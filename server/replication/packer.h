/* Fills one packet with records: the player's own, then the others in turn, then repeats. */
#pragma once

#include "protocol/bounds.h"
#include "protocol/sync/records.h"
#include "server/replication/slots.h"

/* Scratch that all connections share. Zero is ready to use. */
typedef struct Packer {
    SlotList repeats; /* Still to go in this tick; the last goes first. */
    SlotList batch;   /* After packing: the slots that were written. */
    Arena arena;
    uint8_t storage[PACKET_BYTES_MAX];
    uint8_t body_storage[RECORD_BYTES_MAX];
} Packer;

/* In bytes of records. */
typedef struct PackLimits {
    size_t first_bytes; /* If only one record goes. It may be larger than the budget. */
    size_t due_bytes;
    size_t spare_bytes;
    bool others_first;
} PackLimits;

/* Chooses the slots that should go again, those sent least often first. */
void packer_choose_repeats(Packer *packer, const Slots *slots, unsigned copies_wanted);

Bytes packer_fill(Packer *packer, Slots *slots, const Schema *schema, Stamp tick,
                  const PackLimits *limits);
void packer_free(Packer *packer);
