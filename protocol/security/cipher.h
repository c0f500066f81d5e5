/* AES-128-GCM for one connection: a key for each direction and channel, and a counter as the nonce.
 *
 *   stream piece   ciphertext | tag                          the counter is implicit
 *   packet         counter's low 16 bits | ciphertext | tag  those bits are the associated data
 */
#pragma once

#include "support/buffer.h"

#include <stdbool.h>

enum {
    CIPHER_KEY_BYTES = 16,
    CIPHER_KEYS_BYTES = 4 * CIPHER_KEY_BYTES,
    CIPHER_TAG_BYTES = 16,
    CIPHER_COUNTER_BYTES = 2,
    CIPHER_PACKET_OVERHEAD_BYTES = CIPHER_COUNTER_BYTES + CIPHER_TAG_BYTES,
};

typedef struct Cipher Cipher;

/* OpenSSL's state, which one thread's ciphers share. Giving it a key for each message is faster
 * than fetching a connection's own from memory, and saves 5 KiB for each. */
typedef struct evp_cipher_ctx_st CipherEngine;

CipherEngine *cipher_engine_create(void);
void cipher_engine_destroy(CipherEngine *engine);

/* The keys are the client's for the stream and for packets, then the server's. */
Cipher *cipher_create(CipherEngine *engine, const uint8_t keys[CIPHER_KEYS_BYTES], bool is_client);
void cipher_destroy(Cipher *cipher);

/* `out` has room for the overhead as well. Both return the size written. */
size_t cipher_seal_piece(Cipher *cipher, Bytes plain, uint8_t *out);
size_t cipher_seal_packet(Cipher *cipher, Bytes plain, uint8_t *out);

/* In place. False if it was altered, replayed or, for a piece, is not the next one. */
bool cipher_open_piece(Cipher *cipher, uint8_t *sealed, size_t size_bytes, Bytes *plain);
bool cipher_open_packet(Cipher *cipher, uint8_t *sealed, size_t size_bytes, Bytes *plain);
