/* AES-128-GCM for one connection: one key, and a nonce made of the sender, the channel and a
 * counter.
 *
 *   stream piece   ciphertext | tag                          the counter is implicit
 *   packet         counter's low 16 bits | ciphertext | tag  those bits are the associated data
 */
#pragma once

#include "support/buffer.h"

#include <stdbool.h>

enum {
    CIPHER_KEY_BYTES = 16,
    CIPHER_TAG_BYTES = 16,
    CIPHER_COUNTER_BYTES = 2,
    CIPHER_PACKET_OVERHEAD_BYTES = CIPHER_COUNTER_BYTES + CIPHER_TAG_BYTES,
};

/* One direction of one channel. No two share a nonce, so they can share the key. */
typedef struct CipherFlow {
    uint8_t from_server, channel;
    uint64_t next_counter;
} CipherFlow;

/* It is zero until it is started. OpenSSL's two parts take 1.1 KiB more. */
typedef struct Cipher {
    struct evp_cipher_ctx_st *aes;
    struct gcm128_context *gcm;
    CipherFlow sent_packets, received_packets, sent_pieces, received_pieces;
    uint64_t seen_packets; /* Bit i: counter next_counter - 1 - i. */
} Cipher;

void cipher_start(Cipher *cipher, const uint8_t key[CIPHER_KEY_BYTES], bool is_client);
void cipher_free(Cipher *cipher);
void cipher_prefetch(const Cipher *cipher);

static inline bool cipher_is_on(const Cipher *cipher) {
    return cipher->gcm;
}

/* `out` has room for the overhead as well. Both return the size written. */
size_t cipher_seal_piece(Cipher *cipher, Bytes plain, uint8_t *out);
size_t cipher_seal_packet(Cipher *cipher, Bytes plain, uint8_t *out);

/* In place. False if it was altered, replayed or, for a piece, is not the next one. */
bool cipher_open_piece(Cipher *cipher, uint8_t *sealed, size_t size_bytes, Bytes *plain);
bool cipher_open_packet(Cipher *cipher, uint8_t *sealed, size_t size_bytes, Bytes *plain);
