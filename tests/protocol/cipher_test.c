/* Both ends share cipher.c, so they would agree on a mistake. OpenSSL's own GCM is the judge here,
 * with the nonces of docs/protocol.md. */
#include "protocol/security/cipher.h"

#include "support/random.h"
#include "tests/helpers/check.h"

#include <openssl/evp.h>
#include <string.h>

enum {
    PLAIN_BYTES_MAX = 4096, /* The most that ENet reads, and more than one run of blocks. */
    SEALED_BYTES_MAX = PLAIN_BYTES_MAX + CIPHER_PACKET_OVERHEAD_BYTES
};

static const uint8_t KEY[CIPHER_KEY_BYTES] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};

static Cipher ends[2]; /* The client's, then the server's. */

static void start_both(void) {
    cipher_start(&ends[0], KEY, true);
    cipher_start(&ends[1], KEY, false);
}

static void free_both(void) {
    cipher_free(&ends[0]);
    cipher_free(&ends[1]);
}

TestSuite(cipher, .init = start_both, .fini = free_both);

static size_t seal_by_the_book(uint8_t sender, uint8_t channel, uint64_t counter, Bytes plain,
                               uint8_t *out) {
    uint8_t nonce[12] = {0, 0, sender, channel};
    for (int i = 0; i < 8; i++) nonce[11 - i] = (uint8_t)(counter >> 8 * i);
    int clear_bytes = channel ? CIPHER_COUNTER_BYTES : 0, written;
    memcpy(out, nonce + sizeof nonce - clear_bytes, clear_bytes);
    uint8_t *tag = out + clear_bytes + plain.size;
    EVP_CIPHER_CTX *gcm = EVP_CIPHER_CTX_new();
    cr_assert(EVP_EncryptInit_ex(gcm, EVP_aes_128_gcm(), NULL, KEY, nonce) &&
              EVP_EncryptUpdate(gcm, NULL, &written, out, clear_bytes) &&
              EVP_EncryptUpdate(gcm, out + clear_bytes, &written, plain.data, (int)plain.size) &&
              EVP_EncryptFinal_ex(gcm, tag, &written) &&
              EVP_CIPHER_CTX_ctrl(gcm, EVP_CTRL_GCM_GET_TAG, CIPHER_TAG_BYTES, tag));
    EVP_CIPHER_CTX_free(gcm);
    return clear_bytes + plain.size + CIPHER_TAG_BYTES;
}

static void cross(uint8_t sender, uint8_t channel, uint64_t counter, Bytes plain) {
    uint8_t sealed[SEALED_BYTES_MAX], expected[SEALED_BYTES_MAX];
    Bytes opened;
    size_t size_bytes =
        (channel ? cipher_seal_packet : cipher_seal_piece)(&ends[sender], plain, sealed);
    Bytes book = {expected, seal_by_the_book(sender, channel, counter, plain, expected)};
    if (!bytes_equal((Bytes){sealed, size_bytes}, book) ||
        !(channel ? cipher_open_packet : cipher_open_piece)(&ends[!sender], sealed, size_bytes,
                                                            &opened) ||
        !bytes_equal(opened, plain))
        cr_assert_fail("%zu bytes from %d on channel %d", plain.size, sender, channel);
}

Test(cipher, seals_every_size_as_openssls_own_gcm_does_while_the_counter_passes_32_bits) {
    Random random = {1};
    uint8_t plain[PLAIN_BYTES_MAX];
    for (size_t i = 0; i < sizeof plain; i++) plain[i] = (uint8_t)random_next(&random);
    uint64_t counter = UINT32_MAX - 100;
    for (Cipher *end = ends; end < ends + 2; end++)
        end->sent_packets.next_counter = end->received_packets.next_counter =
            end->sent_pieces.next_counter = end->received_pieces.next_counter = counter;
    for (size_t size = 0; size <= sizeof plain; size += size < 200 ? 1 : 7, counter++)
        for (uint8_t flow = 0; flow < 4; flow++)
            cross(flow / 2, flow % 2, counter, (Bytes){plain, size});
}

Test(cipher, what_is_sent_back_to_its_sender_does_not_open) {
    uint8_t sealed[SEALED_BYTES_MAX];
    for (Cipher *end = ends; end < ends + 2; end++) {
        size_t size_bytes = cipher_seal_packet(end, BYTES("x"), sealed);
        cr_assert_not(cipher_open_packet(end, sealed, size_bytes, &(Bytes){0}));
        size_bytes = cipher_seal_piece(end, BYTES("x"), sealed);
        cr_assert_not(cipher_open_piece(end, sealed, size_bytes, &(Bytes){0}));
    }
}
