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

typedef struct Cipher Cipher;

Cipher *cipher_create(const uint8_t key[CIPHER_KEY_BYTES], bool is_client);
void cipher_destroy(Cipher *cipher);
void cipher_prefetch(const Cipher *cipher); /* It may be NULL. */

/* `out` has room for the overhead as well. Both return the size written. */
size_t cipher_seal_piece(Cipher *cipher, Bytes plain, uint8_t *out);
size_t cipher_seal_packet(Cipher *cipher, Bytes plain, uint8_t *out);

/* In place. False if it was altered, replayed or, for a piece, is not the next one. */
bool cipher_open_piece(Cipher *cipher, uint8_t *sealed, size_t size_bytes, Bytes *plain);
bool cipher_open_packet(Cipher *cipher, uint8_t *sealed, size_t size_bytes, Bytes *plain);
