#include "protocol/security/tls.h"

#include "support/memory.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <pthread.h>

#define EXPORTER_LABEL "EXPORTER-freshet-v1"

enum {
    HANDSHAKE_BYTES_MAX = 32 * 1024
};

struct Tls {
    SSL *ssl;
    size_t received_bytes;
};

/* The system's configuration is for the system's OpenSSL, and may name modules that link to it. */
void tls_initialize(void) {
    const uint64_t apart = OPENSSL_INIT_NO_LOAD_CONFIG | OPENSSL_INIT_NO_ATEXIT;
    OPENSSL_init_crypto(OPENSSL_INIT_LOAD_CRYPTO_STRINGS | (FRESHET_STANDALONE ? apart : 0), NULL);
}

/* OpenSSL checks that the server holds its certificate's key. trust.c judges the certificate. */
SSL_CTX *tls_context_create(bool is_client) {
    SSL_CTX *context = SSL_CTX_new(is_client ? TLS_client_method() : TLS_server_method());
    if (!context || !SSL_CTX_set_min_proto_version(context, TLS1_3_VERSION) ||
        !SSL_CTX_set_ciphersuites(context, "TLS_AES_128_GCM_SHA256") ||
        !SSL_CTX_set1_groups_list(context, "X25519:P-256") || !SSL_CTX_set_num_tickets(context, 0))
        abort();
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(context, SSL_OP_NO_TICKET);
    SSL_CTX_clear_options(context, SSL_OP_ENABLE_MIDDLEBOX_COMPAT);
    return context;
}

static Tls *tls_create(SSL_CTX *context, void (*take_role)(SSL *)) {
    Tls *tls = NEW(Tls);
    tls->ssl = SSL_new(context);
    BIO *in = BIO_new(BIO_s_mem()), *out = BIO_new(BIO_s_mem());
    if (!tls->ssl || !in || !out) abort();
    SSL_set_bio(tls->ssl, in, out);
    take_role(tls->ssl);
    return tls;
}

Tls *tls_accept(const Certificate *certificate) {
    return tls_create(certificate->context, SSL_set_accept_state);
}

static SSL_CTX *client_context;

static void create_client_context(void) {
    client_context = tls_context_create(true);
}

Tls *tls_connect(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, create_client_context);
    return tls_create(client_context, SSL_set_connect_state);
}

void tls_destroy(Tls *tls) {
    if (tls) SSL_free(tls->ssl);
    free(tls);
}

TlsProgress tls_advance(Tls *tls, Bytes received, Buffer *to_send, Failure *failure) {
    tls->received_bytes += received.size;
    if (tls->received_bytes > HANDSHAKE_BYTES_MAX) {
        failure_set(failure, "The TLS handshake is over %d bytes", HANDSHAKE_BYTES_MAX);
        return TLS_FAILED;
    }
    ERR_clear_error();
    if (received.size) BIO_write(SSL_get_rbio(tls->ssl), received.data, (int)received.size);
    int result = SSL_do_handshake(tls->ssl);
    if (result != 1 && SSL_get_error(tls->ssl, result) != SSL_ERROR_WANT_READ) {
        const char *reason = ERR_reason_error_string(ERR_get_error());
        failure_set(failure, "The TLS handshake failed: %s", reason ? reason : "no reason given");
        ERR_clear_error();
        return TLS_FAILED;
    }
    BIO *out = SSL_get_wbio(tls->ssl);
    int pending_bytes = BIO_pending(out);
    if (pending_bytes > 0) BIO_read(out, buffer_extend(to_send, pending_bytes), pending_bytes);
    return result == 1 ? TLS_DONE : TLS_WAITING;
}

static void write_first_hello(void) {
    Tls *tls = tls_connect();
    Buffer hello = {0};
    tls_advance(tls, (Bytes){0}, &hello, &(Failure){0});
    buffer_free(&hello);
    tls_destroy(tls);
}

void tls_warm_up(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, write_first_hello);
    OPENSSL_thread_stop(); /* A DLL is not told when a thread ends, and would keep its state. */
}

TrustCheck *tls_check_server(const Tls *tls, Trust *trust) {
    return trust_check_start(trust, SSL_get_peer_cert_chain(tls->ssl));
}

void tls_start_cipher(const Tls *tls, Bytes context, Cipher *cipher) {
    uint8_t key[CIPHER_KEY_BYTES];
    if (SSL_export_keying_material(tls->ssl, key, sizeof key, EXPORTER_LABEL,
                                   sizeof EXPORTER_LABEL - 1, context.data, context.size, 1) != 1)
        abort();
    cipher_start(cipher, key, !SSL_is_server(tls->ssl));
    OPENSSL_cleanse(key, sizeof key);
}
