/* Bit streams, lowest bit first. Running past the end sticks, so it is checked once. */
#pragma once

#include "support/buffer.h"

#include <assert.h>
#include <stdbool.h>
#include <string.h>

enum {
    BITS_AT_ONCE_MAX = 56
};

/* A copy of the struct is a checkpoint: assign it back to undo what was written since. */
typedef struct BitWriter {
    uint8_t *data;
    size_t capacity_bytes;
    size_t whole_bytes; /* May pass the capacity, in which case the rest was dropped. */
    uint64_t pending;
    unsigned pending_bits;
} BitWriter;

typedef struct BitReader {
    Bytes bytes;
    size_t position_bits;
    bool failed;
} BitReader;

static inline void write_bits(BitWriter *writer, uint64_t value, unsigned count) {
    assert(count <= BITS_AT_ONCE_MAX && !(value >> count));
    uint64_t pending = writer->pending | value << writer->pending_bits;
    size_t at = writer->whole_bytes;
    unsigned total_bits = writer->pending_bits + count;
    writer->whole_bytes += total_bits / 8;
    writer->pending = pending >> total_bits / 8 * 8;
    writer->pending_bits = total_bits % 8;

    /* A whole word is one store, where a loop over the finished bytes would be mispredicted. */
    uint8_t word[] = {(uint8_t)pending,         (uint8_t)(pending >> 8),  (uint8_t)(pending >> 16),
                      (uint8_t)(pending >> 24), (uint8_t)(pending >> 32), (uint8_t)(pending >> 40),
                      (uint8_t)(pending >> 48), (uint8_t)(pending >> 56)};
    if (at + sizeof word <= writer->capacity_bytes)
        memcpy(writer->data + at, word, sizeof word);
    else if (at < writer->capacity_bytes)
        memcpy(writer->data + at, word, writer->capacity_bytes - at);
}

static inline size_t bits_written(const BitWriter *writer) {
    return writer->whole_bytes * 8 + writer->pending_bits;
}

static inline size_t bytes_written(const BitWriter *writer) {
    return (bits_written(writer) + 7) / 8;
}

static inline Bytes bits_finish(BitWriter *writer) {
    write_bits(writer, 0, -writer->pending_bits % 8);
    assert(writer->whole_bytes <= writer->capacity_bytes);
    return (Bytes){writer->data, writer->whole_bytes};
}

/* That many zeros, then a one. */
static inline void write_unary(BitWriter *writer, unsigned count) {
    write_bits(writer, UINT64_C(1) << count, count + 1);
}

/* Exp-Golomb: values below 2^order take order + 1 bits, and each doubling two more. */
static inline void write_varying(BitWriter *writer, uint64_t value, unsigned order) {
    uint64_t shifted = value + (UINT64_C(1) << order);
    unsigned extra_bits = bit_width(shifted >> (order + 1)), low_bits = order + extra_bits;
    write_unary(writer, extra_bits);
    write_bits(writer, shifted - (UINT64_C(1) << low_bits), low_bits);
}

/* 0, -1, 1, -2 and so on become 0, 1, 2, 3. */
static inline uint64_t sign_folded(int64_t value) {
    return value < 0 ? -2 * value - 1 : 2 * value;
}

static inline int64_t sign_unfolded(uint64_t folded) {
    return folded & 1 ? -(int64_t)(folded / 2) - 1 : (int64_t)(folded / 2);
}

static inline void write_signed(BitWriter *writer, int64_t value, unsigned order) {
    write_varying(writer, sign_folded(value), order);
}

static inline unsigned varying_bits(uint64_t value, unsigned order) {
    return 2 * bit_width((value + (UINT64_C(1) << order)) >> 1) - order + 1;
}

static inline size_t bits_left(const BitReader *reader) {
    return reader->bytes.size * 8 - reader->position_bits;
}

static inline uint64_t read_bits(BitReader *reader, unsigned count) {
    if (count > BITS_AT_ONCE_MAX || count > bits_left(reader)) reader->failed = true;
    if (reader->failed) return 0;
    size_t first = reader->position_bits / 8, skipped = reader->position_bits % 8;
    uint64_t window = 0;
    for (size_t i = 0; i * 8 < skipped + count; i++)
        window |= (uint64_t)reader->bytes.data[first + i] << (i * 8);
    reader->position_bits += count;
    return (window >> skipped) & ((UINT64_C(1) << count) - 1);
}

static inline uint64_t read_varying(BitReader *reader, unsigned order) {
    unsigned low_bits = order;
    while (!reader->failed && !read_bits(reader, 1)) low_bits++;
    uint64_t low = read_bits(reader, low_bits);
    return reader->failed ? 0 : low + (UINT64_C(1) << low_bits) - (UINT64_C(1) << order);
}

static inline int64_t read_signed(BitReader *reader, unsigned order) {
    return sign_unfolded(read_varying(reader, order));
}

/* Passes `value` through, or fails the reader and gives 0. */
static inline uint64_t at_most(BitReader *reader, uint64_t value, uint64_t max) {
    if (value <= max) return value;
    reader->failed = true;
    return 0;
}

/* Appends the first `count` bits of another stream. */
static inline void copy_bits(BitWriter *writer, const uint8_t *from, size_t count) {
    BitReader reader = {.bytes = {from, (count + 7) / 8}};
    while (reader.position_bits < count) {
        size_t left = count - reader.position_bits;
        unsigned step = left < BITS_AT_ONCE_MAX ? (unsigned)left : BITS_AT_ONCE_MAX;
        write_bits(writer, read_bits(&reader, step), step);
    }
}
