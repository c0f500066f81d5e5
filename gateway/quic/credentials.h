/* The certificate that QUIC shows. Debian builds ngtcp2 for GnuTLS, since OpenSSL 3.0 has no QUIC.
 */
#pragma once

#include "support/clock.h"
#include "support/failure.h"

#include <gnutls/gnutls.h>
#include <openssl/types.h>

enum {
    SHA256_BYTES = 32
};

typedef struct Credentials {
    unsigned holders; /* A connection keeps those that it started with. */
    gnutls_certificate_credentials_t certificate;
    gnutls_priority_t ciphers;
    bool is_self_signed;
    Micros made_at; /* On the wall clock. */
    char hash_hex[2 * SHA256_BYTES + 1];
} Credentials;

/* The chain and the key that https uses. NULL on failure. */
Credentials *credentials_copy(SSL_CTX *https, Failure *failure);

/* A certificate that a page can name by its hash. NULL on failure. */
Credentials *credentials_generate(Micros wall_now, Failure *failure);

/* Whether a self-signed one is due to be replaced. */
bool credentials_are_old(const Credentials *credentials, Micros wall_now);

Credentials *credentials_hold(Credentials *credentials);
void credentials_release(Credentials *credentials);
