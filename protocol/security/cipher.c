#include "protocol/security/cipher.h"

#include "support/memory.h"

#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <string.h>

enum {
    NONCE_BYTES = 12,
    REPLAY_WINDOW = 64
};

typedef struct Key {
    uint8_t bytes[CIPHER_KEY_BYTES];
    uint64_t next_counter;
} Key;

struct Cipher {
    CipherEngine *engine;
    Key sent_pieces, sent_packets, received_pieces, received_packets;
    uint64_t seen_packets; /* Bit i: counter next_counter - 1 - i. */
};

CipherEngine *cipher_engine_create(void) {
    CipherEngine *engine = EVP_CIPHER_CTX_new();
    if (!engine || !EVP_EncryptInit_ex(engine, EVP_aes_128_gcm(), NULL, NULL, NULL)) abort();
    return engine;
}

void cipher_engine_destroy(CipherEngine *engine) {
    EVP_CIPHER_CTX_free(engine);
}

Cipher *cipher_create(CipherEngine *engine, const uint8_t keys[CIPHER_KEYS_BYTES], bool is_client) {
    const uint8_t *ours = keys + (is_client ? 0 : CIPHER_KEYS_BYTES / 2);
    const uint8_t *theirs = keys + (is_client ? CIPHER_KEYS_BYTES / 2 : 0);
    Cipher *cipher = NEW(Cipher);
    cipher->engine = engine;
    memcpy(cipher->sent_pieces.bytes, ours, CIPHER_KEY_BYTES);
    memcpy(cipher->sent_packets.bytes, ours + CIPHER_KEY_BYTES, CIPHER_KEY_BYTES);
    memcpy(cipher->received_pieces.bytes, theirs, CIPHER_KEY_BYTES);
    memcpy(cipher->received_packets.bytes, theirs + CIPHER_KEY_BYTES, CIPHER_KEY_BYTES);
    return cipher;
}

void cipher_destroy(Cipher *cipher) {
    if (cipher) OPENSSL_cleanse(cipher, sizeof *cipher);
    free(cipher);
}

static bool start(CipherEngine *engine, const Key *key, uint64_t counter, bool seals) {
    uint8_t nonce[NONCE_BYTES] = {0};
    for (size_t i = 0; i < sizeof counter; i++)
        nonce[NONCE_BYTES - 1 - i] = (uint8_t)(counter >> (8 * i));
    return EVP_CipherInit_ex(engine, NULL, NULL, key->bytes, nonce, seals);
}

static bool transform(CipherEngine *engine, Bytes associated, Bytes in, uint8_t *out) {
    int size;
    return (!associated.size ||
            EVP_CipherUpdate(engine, NULL, &size, associated.data, (int)associated.size)) &&
           (!in.size || EVP_CipherUpdate(engine, out, &size, in.data, (int)in.size));
}

#define TAG_AT(tag)                                                                                \
    ((OSSL_PARAM[]){OSSL_PARAM_octet_string(OSSL_CIPHER_PARAM_AEAD_TAG, tag, CIPHER_TAG_BYTES),    \
                    OSSL_PARAM_END})

static size_t seal(CipherEngine *engine, Key *key, Bytes associated, Bytes plain, uint8_t *out) {
    uint8_t *tag = out + plain.size;
    if (!start(engine, key, key->next_counter++, true) ||
        !transform(engine, associated, plain, out) || !EVP_CipherFinal_ex(engine, tag, &(int){0}) ||
        !EVP_CIPHER_CTX_get_params(engine, TAG_AT(tag)))
        abort();
    return plain.size + CIPHER_TAG_BYTES;
}

static bool unseal(CipherEngine *engine, const Key *key, uint64_t counter, Bytes associated,
                   uint8_t *sealed, size_t size_bytes, Bytes *plain) {
    if (size_bytes < CIPHER_TAG_BYTES) return false;
    *plain = (Bytes){sealed, size_bytes - CIPHER_TAG_BYTES};
    uint8_t *tag = sealed + plain->size;
    return start(engine, key, counter, false) && transform(engine, associated, *plain, sealed) &&
           EVP_CIPHER_CTX_set_params(engine, TAG_AT(tag)) &&
           EVP_CipherFinal_ex(engine, tag, &(int){0}) > 0;
}

size_t cipher_seal_piece(Cipher *cipher, Bytes plain, uint8_t *out) {
    return seal(cipher->engine, &cipher->sent_pieces, (Bytes){0}, plain, out);
}

bool cipher_open_piece(Cipher *cipher, uint8_t *sealed, size_t size_bytes, Bytes *plain) {
    Key *key = &cipher->received_pieces;
    return unseal(cipher->engine, key, key->next_counter++, (Bytes){0}, sealed, size_bytes, plain);
}

size_t cipher_seal_packet(Cipher *cipher, Bytes plain, uint8_t *out) {
    Key *key = &cipher->sent_packets;
    out[0] = (uint8_t)(key->next_counter >> 8);
    out[1] = (uint8_t)key->next_counter;
    return CIPHER_COUNTER_BYTES + seal(cipher->engine, key, (Bytes){out, CIPHER_COUNTER_BYTES},
                                       plain, out + CIPHER_COUNTER_BYTES);
}

bool cipher_open_packet(Cipher *cipher, uint8_t *sealed, size_t size_bytes, Bytes *plain) {
    Key *key = &cipher->received_packets;
    if (size_bytes < CIPHER_COUNTER_BYTES) return false;
    /* The counter with these low bits that is nearest to the one we expect. */
    int ahead = (int16_t)(uint16_t)((sealed[0] << 8 | sealed[1]) - (uint16_t)key->next_counter);
    int age = -1 - ahead;
    if (age >= 0 && (age >= REPLAY_WINDOW || cipher->seen_packets >> age & 1)) return false;
    if (!unseal(cipher->engine, key, key->next_counter + ahead,
                (Bytes){sealed, CIPHER_COUNTER_BYTES}, sealed + CIPHER_COUNTER_BYTES,
                size_bytes - CIPHER_COUNTER_BYTES, plain))
        return false;

    /* Only what is genuine moves the window. */
    if (age >= 0) {
        cipher->seen_packets |= UINT64_C(1) << age;
    } else {
        cipher->seen_packets =
            (ahead + 1 < REPLAY_WINDOW ? cipher->seen_packets << (ahead + 1) : 0) | 1;
        key->next_counter += ahead + 1;
    }
    return true;
}
