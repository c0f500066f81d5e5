/* A server's certificate and private key. */
#pragma once

#include "support/failure.h"

#include <openssl/types.h>

#define FINGERPRINT_PREFIX "sha256:"

/* Of the public key, so a certificate can be renewed under the same one. */
typedef struct Fingerprint {
    char text[sizeof FINGERPRINT_PREFIX + 64];
} Fingerprint;

typedef struct Certificate {
    SSL_CTX *context;
    Fingerprint fingerprint;
} Certificate;

/* With no path it is self-signed: made on first use and kept in the folder, or with no folder gone
 * with the process. */
typedef struct CertificateOptions {
    const char *chain_path; /* PEM, leaf first. */
    const char *key_path;   /* (the same file) */
    const char *folder;
} CertificateOptions;

Certificate *certificate_obtain(const CertificateOptions *options, Failure *failure);

/* Handshakes that are under way keep what they need. */
void certificate_destroy(Certificate *certificate);

Fingerprint fingerprint_of(const X509 *x509);
