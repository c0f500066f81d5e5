#include "protocol/security/cipher.h"

#include "support/memory.h"

#include <openssl/evp.h>

enum {
    NONCE_BYTES = 12,
    REPLAY_WINDOW = 64
};

typedef struct Key {
    EVP_CIPHER_CTX *context;
    uint64_t next_counter;
} Key;

struct Cipher {
    Key sent_pieces, sent_packets, received_pieces, received_packets;
    uint64_t seen_packets; /* Bit i: counter next_counter - 1 - i. */
};

static Key key_create(const uint8_t *bytes, bool seals) {
    Key key = {.context = EVP_CIPHER_CTX_new()};
    if (!key.context ||
        !EVP_CipherInit_ex(key.context, EVP_aes_128_gcm(), NULL, bytes, NULL, seals))
        abort();
    return key;
}

Cipher *cipher_create(const uint8_t keys[CIPHER_KEYS_BYTES], bool is_client) {
    const uint8_t *ours = keys + (is_client ? 0 : CIPHER_KEYS_BYTES / 2);
    const uint8_t *theirs = keys + (is_client ? CIPHER_KEYS_BYTES / 2 : 0);
    Cipher *cipher = NEW(Cipher);
    *cipher = (Cipher){.sent_pieces = key_create(ours, true),
                       .sent_packets = key_create(ours + CIPHER_KEY_BYTES, true),
                       .received_pieces = key_create(theirs, false),
                       .received_packets = key_create(theirs + CIPHER_KEY_BYTES, false)};
    return cipher;
}

void cipher_destroy(Cipher *cipher) {
    if (!cipher) return;
    EVP_CIPHER_CTX_free(cipher->sent_pieces.context);
    EVP_CIPHER_CTX_free(cipher->sent_packets.context);
    EVP_CIPHER_CTX_free(cipher->received_pieces.context);
    EVP_CIPHER_CTX_free(cipher->received_packets.context);
    free(cipher);
}

/* Everything but the tag, which is the same in both directions. */
static bool transform(const Key *key, uint64_t counter, Bytes associated, Bytes in, uint8_t *out) {
    uint8_t nonce[NONCE_BYTES] = {0};
    for (size_t i = 0; i < sizeof counter; i++)
        nonce[NONCE_BYTES - 1 - i] = (uint8_t)(counter >> (8 * i));
    int size;
    return EVP_CipherInit_ex(key->context, NULL, NULL, NULL, nonce, -1) &&
           (!associated.size ||
            EVP_CipherUpdate(key->context, NULL, &size, associated.data, (int)associated.size)) &&
           (!in.size || EVP_CipherUpdate(key->context, out, &size, in.data, (int)in.size));
}

static size_t seal(Key *key, Bytes associated, Bytes plain, uint8_t *out) {
    uint8_t *tag = out + plain.size;
    if (!transform(key, key->next_counter++, associated, plain, out) ||
        !EVP_CipherFinal_ex(key->context, tag, &(int){0}) ||
        !EVP_CIPHER_CTX_ctrl(key->context, EVP_CTRL_AEAD_GET_TAG, CIPHER_TAG_BYTES, tag))
        abort();
    return plain.size + CIPHER_TAG_BYTES;
}

static bool unseal(const Key *key, uint64_t counter, Bytes associated, uint8_t *sealed,
                   size_t size_bytes, Bytes *plain) {
    if (size_bytes < CIPHER_TAG_BYTES) return false;
    *plain = (Bytes){sealed, size_bytes - CIPHER_TAG_BYTES};
    uint8_t *tag = sealed + plain->size;
    return transform(key, counter, associated, *plain, sealed) &&
           EVP_CIPHER_CTX_ctrl(key->context, EVP_CTRL_AEAD_SET_TAG, CIPHER_TAG_BYTES, tag) &&
           EVP_CipherFinal_ex(key->context, tag, &(int){0}) > 0;
}

size_t cipher_seal_piece(Cipher *cipher, Bytes plain, uint8_t *out) {
    return seal(&cipher->sent_pieces, (Bytes){0}, plain, out);
}

bool cipher_open_piece(Cipher *cipher, uint8_t *sealed, size_t size_bytes, Bytes *plain) {
    Key *key = &cipher->received_pieces;
    return unseal(key, key->next_counter++, (Bytes){0}, sealed, size_bytes, plain);
}

size_t cipher_seal_packet(Cipher *cipher, Bytes plain, uint8_t *out) {
    Key *key = &cipher->sent_packets;
    out[0] = (uint8_t)(key->next_counter >> 8);
    out[1] = (uint8_t)key->next_counter;
    return CIPHER_COUNTER_BYTES +
           seal(key, (Bytes){out, CIPHER_COUNTER_BYTES}, plain, out + CIPHER_COUNTER_BYTES);
}

bool cipher_open_packet(Cipher *cipher, uint8_t *sealed, size_t size_bytes, Bytes *plain) {
    Key *key = &cipher->received_packets;
    if (size_bytes < CIPHER_COUNTER_BYTES) return false;
    /* The counter with these low bits that is nearest to the one we expect. */
    int ahead = (int16_t)(uint16_t)((sealed[0] << 8 | sealed[1]) - (uint16_t)key->next_counter);
    int age = -1 - ahead;
    if (age >= 0 && (age >= REPLAY_WINDOW || cipher->seen_packets >> age & 1)) return false;
    if (!unseal(key, key->next_counter + ahead, (Bytes){sealed, CIPHER_COUNTER_BYTES},
                sealed + CIPHER_COUNTER_BYTES, size_bytes - CIPHER_COUNTER_BYTES, plain))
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
