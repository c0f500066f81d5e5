#include "gateway/net/tls.h"

#include "support/log.h"
#include "support/program/shared_state.h"

#include <openssl/ssl.h>

/* For TLS 1.2: forward secrecy and an AEAD, as all of TLS 1.3's have. */
#define CIPHERS "ECDHE+AESGCM:ECDHE+CHACHA20"

static SSL_CTX *create_context(const Certificate *certificate) {
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (!context || !certificate_install(certificate, context)) {
        SSL_CTX_free(context);
        return NULL;
    }
    SSL_CTX_set_min_proto_version(context, TLS1_2_VERSION);
    SSL_CTX_set_cipher_list(context, CIPHERS);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    SSL_CTX_set_mode(context, SSL_MODE_ACCEPT_MOVING_WRITE_BUFFER | SSL_MODE_RELEASE_BUFFERS);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF); /* Tickets cost us no memory. */
    return context;
}

bool tls_load(Tls *tls, Failure *failure) {
    private_file_mark(tls->files.key_path);
    Certificate *certificate = tls->certificate
                                   ? certificate_renew(tls->certificate, &tls->files, failure)
                                   : certificate_obtain(&tls->files, failure);
    if (!certificate) return false;
    SSL_CTX *context = create_context(certificate);
    if (!context) {
        certificate_destroy(certificate);
        return fail(failure, "OpenSSL cannot serve the certificate %s", tls->files.chain_path);
    }
    tls_free(tls);
    tls->certificate = certificate;
    tls->context = context;
    if (tls_remaining_seconds(tls) < 0)
        log_warn("the certificate %s has expired", tls->files.chain_path);
    return true;
}

double tls_remaining_seconds(const Tls *tls) {
    const double seconds_per_day = 86400;
    const X509 *leaf = SSL_CTX_get0_certificate(tls->context);
    int days = 0, seconds = 0;
    ASN1_TIME_diff(&days, &seconds, NULL, X509_get0_notAfter(leaf));
    return days * seconds_per_day + seconds;
}

void tls_free(Tls *tls) {
    SSL_CTX_free(tls->context);
    certificate_destroy(tls->certificate);
}
