#include "gateway/net/tls.h"

#include "support/log.h"

#include <openssl/err.h>
#include <openssl/ssl.h>
#include <string.h>

/* For TLS 1.2: forward secrecy and an AEAD, as all of TLS 1.3's have. */
#define CIPHERS "ECDHE+AESGCM:ECDHE+CHACHA20"

static bool cannot_use(const char *what, const char *path, Failure *failure) {
    unsigned long error = ERR_peek_error();
    const char *reason =
        ERR_SYSTEM_ERROR(error) ? strerror(ERR_GET_REASON(error)) : ERR_reason_error_string(error);
    return fail(failure, "cannot use the %s %s: %s", what, path, reason ? reason : "unreadable");
}

static bool read_pair(const Tls *tls, SSL_CTX *pair, Failure *failure) {
    /* Or else an encrypted key would stop the loop to ask the terminal for its passphrase. */
    SSL_CTX_set_default_passwd_cb_userdata(pair, "");
    /* The key goes first, so that every kind of mismatch is left for the last check. */
    if (SSL_CTX_use_PrivateKey_file(pair, tls->key_path, SSL_FILETYPE_PEM) != 1)
        return cannot_use("key", tls->key_path, failure);
    if (SSL_CTX_use_certificate_chain_file(pair, tls->certificate_path) != 1)
        return cannot_use("certificate", tls->certificate_path, failure);
    return SSL_CTX_check_private_key(pair) == 1 ||
           fail(failure, "the key %s does not belong to the certificate %s", tls->key_path,
                tls->certificate_path);
}

bool tls_load(Tls *tls, Failure *failure) {
    ERR_clear_error();
    SSL_CTX *pair = SSL_CTX_new(TLS_server_method());
    bool loaded = pair ? read_pair(tls, pair, failure) : fail(failure, "cannot start OpenSSL");
    ERR_clear_error(); /* What is left would be blamed on the next connection that reads. */
    SSL_CTX_free(loaded ? tls->pair : pair);
    if (!loaded) return false;
    tls->pair = pair;
    if (tls_remaining_seconds(tls) < 0)
        log_warn("the certificate %s has expired", tls->certificate_path);
    return true;
}

static int present_pair(SSL *connection, void *tls) {
    SSL_CTX *pair = ((Tls *)tls)->pair;
    STACK_OF(X509) *chain = NULL;
    SSL_CTX_get0_chain_certs(pair, &chain);
    return SSL_use_cert_and_key(connection, SSL_CTX_get0_certificate(pair),
                                SSL_CTX_get0_privatekey(pair), chain, true);
}

void tls_serve(Tls *tls, SSL_CTX *context) {
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_cipher_list(context, CIPHERS);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF); /* Tickets cost us no memory. */
    SSL_CTX_set_cert_cb(context, present_pair, tls);
}

double tls_remaining_seconds(const Tls *tls) {
    const double seconds_per_day = 86400;
    int days = 0, seconds = 0;
    ASN1_TIME_diff(&days, &seconds, NULL, X509_get0_notAfter(SSL_CTX_get0_certificate(tls->pair)));
    return days * seconds_per_day + seconds;
}

void tls_free(Tls *tls) {
    SSL_CTX_free(tls->pair);
}
