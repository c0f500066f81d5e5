/* EVP's own GCM looks its parameters up by name for each message, which takes longer than sealing a
 * small one. So this joins OpenSSL's two halves itself: its GCM mode, and its AES for the blocks.
 */
#include "protocol/security/cipher.h"

#include "support/memory.h"
#include "support/numbers.h"

#include <openssl/evp.h>
#include <openssl/modes.h>
#include <string.h>

enum {
    BLOCK_BYTES = 16,
    NONCE_BYTES = 12,
    BLOCKS_AT_ONCE = 80,
    REPLAY_WINDOW = 64,
    GCM_STATE_BYTES = 6 * CACHE_LINE_BYTES, /* Roughly: these two are only for prefetching. */
    AES_STATE_BYTES = 3 * CACHE_LINE_BYTES
};

static void encrypt_blocks(const void *aes, const uint8_t *in, uint8_t *out, size_t count) {
    if (EVP_Cipher((EVP_CIPHER_CTX *)aes, out, in, (unsigned)(count * BLOCK_BYTES)) <= 0) abort();
}

static void encrypt_block(const uint8_t in[BLOCK_BYTES], uint8_t out[BLOCK_BYTES],
                          const void *aes) {
    encrypt_blocks(aes, in, out, 1);
}

static void write_u32(uint8_t *at, uint32_t value) {
    const uint8_t bytes[] = {(uint8_t)(value >> 24), (uint8_t)(value >> 16), (uint8_t)(value >> 8),
                             (uint8_t)value};
    memcpy(at, bytes, sizeof bytes);
}

static uint32_t read_u32(const uint8_t *at) {
    return (uint32_t)at[0] << 24 | (uint32_t)at[1] << 16 | (uint32_t)at[2] << 8 | at[3];
}

static void xor_block(const uint8_t *in, const uint8_t *pad, uint8_t *out) {
    uint8_t block[BLOCK_BYTES];
    for (size_t i = 0; i < BLOCK_BYTES; i++) block[i] = in[i] ^ pad[i];
    memcpy(out, block, BLOCK_BYTES);
}

/* Counter mode, in which a block's last four bytes count up. */
static void encrypt_run(const uint8_t *in, uint8_t *out, size_t blocks, const void *aes,
                        const uint8_t first[BLOCK_BYTES]) {
    uint8_t pad[BLOCKS_AT_ONCE][BLOCK_BYTES];
    uint32_t counter = read_u32(first + NONCE_BYTES);
    for (size_t count; blocks; blocks -= count) {
        count = MIN(blocks, BLOCKS_AT_ONCE);
        for (size_t i = 0; i < count; i++) {
            memcpy(pad[i], first, NONCE_BYTES);
            write_u32(pad[i] + NONCE_BYTES, counter++);
        }
        encrypt_blocks(aes, (uint8_t *)pad, (uint8_t *)pad, count);
        for (size_t i = 0; i < count; i++, in += BLOCK_BYTES, out += BLOCK_BYTES)
            xor_block(in, pad[i], out);
    }
}

void cipher_start(Cipher *cipher, const uint8_t key[CIPHER_KEY_BYTES], bool is_client) {
    *cipher = (Cipher){.aes = EVP_CIPHER_CTX_new(),
                       .sent_pieces = {.from_server = !is_client, .channel = 0},
                       .sent_packets = {.from_server = !is_client, .channel = 1},
                       .received_pieces = {.from_server = is_client, .channel = 0},
                       .received_packets = {.from_server = is_client, .channel = 1}};
    if (!cipher->aes || !EVP_EncryptInit_ex(cipher->aes, EVP_aes_128_ecb(), NULL, key, NULL))
        abort();
    cipher->gcm = CRYPTO_gcm128_new(cipher->aes, encrypt_block);
    if (!cipher->gcm) abort();
}

void cipher_free(Cipher *cipher) {
    CRYPTO_gcm128_release(cipher->gcm); /* Both wipe their keys. */
    EVP_CIPHER_CTX_free(cipher->aes);
}

void cipher_prefetch(const Cipher *cipher) {
    prefetch(cipher->gcm, GCM_STATE_BYTES);
    prefetch(cipher->aes, AES_STATE_BYTES);
}

static void start(Cipher *cipher, const CipherFlow *flow, uint64_t counter, Bytes associated) {
    uint8_t nonce[NONCE_BYTES] = {0, 0, flow->from_server, flow->channel};
    write_u32(nonce + 4, (uint32_t)(counter >> 32));
    write_u32(nonce + 8, (uint32_t)counter);
    CRYPTO_gcm128_setiv(cipher->gcm, nonce, sizeof nonce);
    if (associated.size && CRYPTO_gcm128_aad(cipher->gcm, associated.data, associated.size))
        abort();
}

static size_t seal(Cipher *cipher, CipherFlow *flow, Bytes associated, Bytes plain, uint8_t *out) {
    start(cipher, flow, flow->next_counter++, associated);
    if (CRYPTO_gcm128_encrypt_ctr32(cipher->gcm, plain.data, out, plain.size, encrypt_run)) abort();
    CRYPTO_gcm128_tag(cipher->gcm, out + plain.size, CIPHER_TAG_BYTES);
    return plain.size + CIPHER_TAG_BYTES;
}

static bool unseal(Cipher *cipher, const CipherFlow *flow, uint64_t counter, Bytes associated,
                   uint8_t *sealed, size_t size_bytes, Bytes *plain) {
    if (size_bytes < CIPHER_TAG_BYTES) return false;
    *plain = (Bytes){sealed, size_bytes - CIPHER_TAG_BYTES};
    start(cipher, flow, counter, associated);
    return !CRYPTO_gcm128_decrypt_ctr32(cipher->gcm, sealed, sealed, plain->size, encrypt_run) &&
           !CRYPTO_gcm128_finish(cipher->gcm, sealed + plain->size, CIPHER_TAG_BYTES);
}

size_t cipher_seal_piece(Cipher *cipher, Bytes plain, uint8_t *out) {
    return seal(cipher, &cipher->sent_pieces, (Bytes){0}, plain, out);
}

bool cipher_open_piece(Cipher *cipher, uint8_t *sealed, size_t size_bytes, Bytes *plain) {
    CipherFlow *flow = &cipher->received_pieces;
    return unseal(cipher, flow, flow->next_counter++, (Bytes){0}, sealed, size_bytes, plain);
}

size_t cipher_seal_packet(Cipher *cipher, Bytes plain, uint8_t *out) {
    CipherFlow *flow = &cipher->sent_packets;
    out[0] = (uint8_t)(flow->next_counter >> 8);
    out[1] = (uint8_t)flow->next_counter;
    return CIPHER_COUNTER_BYTES + seal(cipher, flow, (Bytes){out, CIPHER_COUNTER_BYTES}, plain,
                                       out + CIPHER_COUNTER_BYTES);
}

bool cipher_open_packet(Cipher *cipher, uint8_t *sealed, size_t size_bytes, Bytes *plain) {
    CipherFlow *flow = &cipher->received_packets;
    if (size_bytes < CIPHER_COUNTER_BYTES) return false;
    /* The counter with these low bits that is nearest to the one we expect. */
    int ahead = (int16_t)(uint16_t)((sealed[0] << 8 | sealed[1]) - (uint16_t)flow->next_counter);
    int age = -1 - ahead;
    if (age >= 0 && (age >= REPLAY_WINDOW || cipher->seen_packets >> age & 1)) return false;
    if (!unseal(cipher, flow, flow->next_counter + ahead, (Bytes){sealed, CIPHER_COUNTER_BYTES},
                sealed + CIPHER_COUNTER_BYTES, size_bytes - CIPHER_COUNTER_BYTES, plain))
        return false;

    /* Only what is genuine moves the window. */
    if (age >= 0) {
        cipher->seen_packets |= UINT64_C(1) << age;
    } else {
        cipher->seen_packets =
            (ahead + 1 < REPLAY_WINDOW ? cipher->seen_packets << (ahead + 1) : 0) | 1;
        flow->next_counter += ahead + 1;
    }
    return true;
}
