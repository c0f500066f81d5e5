#include "gateway/quic/credentials.h"

#include "protocol/values/text.h"
#include "support/memory.h"
#include "support/random.h"

#include <gnutls/x509.h>
#include <openssl/pem.h>
#include <openssl/ssl.h>

#define CIPHERS                                                                                    \
    "%DISABLE_TLS13_COMPAT_MODE:NORMAL:-VERS-ALL:+VERS-TLS1.3:"                                    \
    "-CIPHER-ALL:+AES-128-GCM:+AES-256-GCM:+CHACHA20-POLY1305"

/* Browsers accept a hash only for a certificate that lasts 14 days at most. With these, a player's
 * clock may be wrong by five days either way. */
#define DAYS(count) SECONDS((count)*24 * 3600)
#define VALID_BEFORE DAYS(6)
#define VALID_AFTER DAYS(7)
#define REPLACED_AFTER DAYS(1)

static Credentials *create(void) {
    Credentials *credentials = NEW(Credentials);
    credentials->holders = 1;
    if (gnutls_certificate_allocate_credentials(&credentials->certificate)) abort();
    return credentials;
}

static Credentials *finish(Credentials *credentials, int status, Failure *failure) {
    if (status >= 0) status = gnutls_priority_init(&credentials->ciphers, CIPHERS, NULL);
    if (status >= 0) return credentials;
    failure_set(failure, "GnuTLS cannot use the certificate: %s", gnutls_strerror(status));
    credentials_release(credentials);
    return NULL;
}

Credentials *credentials_copy(SSL_CTX *https, Failure *failure) {
    STACK_OF(X509) *chain = NULL;
    SSL_CTX_get0_chain_certs(https, &chain);
    BIO *pem = BIO_new(BIO_s_secmem()); /* It is wiped when it is freed. */
    if (!pem || !PEM_write_bio_X509(pem, SSL_CTX_get0_certificate(https))) abort();
    for (int i = 0; i < sk_X509_num(chain); i++)
        if (!PEM_write_bio_X509(pem, sk_X509_value(chain, i))) abort();
    if (!PEM_write_bio_PrivateKey(pem, SSL_CTX_get0_privatekey(https), NULL, NULL, 0, NULL, NULL))
        abort();
    gnutls_datum_t both;
    both.size = (unsigned)BIO_get_mem_data(pem, &both.data);
    Credentials *credentials = create();
    int status = gnutls_certificate_set_x509_key_mem(credentials->certificate, &both, &both,
                                                     GNUTLS_X509_FMT_PEM);
    BIO_free(pem);
    return finish(credentials, status, failure);
}

static time_t to_time(Micros wall) {
    return (time_t)(wall / SECONDS(1));
}

/* P-256 is the one kind of key that every browser must accept with a hash. */
static int sign(gnutls_x509_crt_t x509, gnutls_x509_privkey_t key, Micros wall_now) {
    uint8_t serial[16];
    random_secret(serial, sizeof serial);
    serial[0] = 1; /* DER wants it positive, and with no leading zero. */
    const unsigned curve = GNUTLS_CURVE_TO_BITS(GNUTLS_ECC_CURVE_SECP256R1);
    int status = gnutls_x509_privkey_generate(key, GNUTLS_PK_ECDSA, curve, 0);
    if (!status) status = gnutls_x509_crt_set_version(x509, 3);
    if (!status) status = gnutls_x509_crt_set_serial(x509, serial, sizeof serial);
    if (!status) status = gnutls_x509_crt_set_dn(x509, "CN=freshet", NULL);
    if (!status)
        status = gnutls_x509_crt_set_activation_time(x509, to_time(wall_now - VALID_BEFORE));
    if (!status)
        status = gnutls_x509_crt_set_expiration_time(x509, to_time(wall_now + VALID_AFTER));
    if (!status) status = gnutls_x509_crt_set_key(x509, key);
    if (!status) status = gnutls_x509_crt_set_key_usage(x509, GNUTLS_KEY_DIGITAL_SIGNATURE);
    return status ? status : gnutls_x509_crt_sign2(x509, x509, key, GNUTLS_DIG_SHA256, 0);
}

Credentials *credentials_generate(Micros wall_now, Failure *failure) {
    Credentials *credentials = create();
    credentials->is_self_signed = true;
    credentials->made_at = wall_now;
    gnutls_x509_crt_t x509;
    gnutls_x509_privkey_t key;
    if (gnutls_x509_crt_init(&x509) || gnutls_x509_privkey_init(&key)) abort();
    uint8_t hash[SHA256_BYTES] = {0};
    int status = sign(x509, key, wall_now);
    if (!status)
        status =
            gnutls_x509_crt_get_fingerprint(x509, GNUTLS_DIG_SHA256, hash, &(size_t){sizeof hash});
    if (!status) status = gnutls_certificate_set_x509_key(credentials->certificate, &x509, 1, key);
    hex_write((Bytes){hash, sizeof hash}, credentials->hash_hex);
    gnutls_x509_crt_deinit(x509);
    gnutls_x509_privkey_deinit(key);
    return finish(credentials, status, failure);
}

bool credentials_are_old(const Credentials *credentials, Micros wall_now) {
    /* The wall clock may also have been set back. */
    return credentials->is_self_signed && llabs(wall_now - credentials->made_at) >= REPLACED_AFTER;
}

Credentials *credentials_hold(Credentials *credentials) {
    credentials->holders++;
    return credentials;
}

void credentials_release(Credentials *credentials) {
    if (!credentials || --credentials->holders) return;
    gnutls_certificate_free_credentials(credentials->certificate);
    if (credentials->ciphers) gnutls_priority_deinit(credentials->ciphers);
    free(credentials);
}
