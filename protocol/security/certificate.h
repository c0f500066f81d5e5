/* A server's certificate and private key. */
#pragma once

#include "support/failure.h"

#include <openssl/types.h>

#define FINGERPRINT_PREFIX "sha256:"
#define SELF_SIGNED_FILE "server.pem"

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

/* Refuses a chain that is cut short, and a pair that cannot complete a handshake. */
Certificate *certificate_obtain(const CertificateOptions *options, Failure *failure);

/* The same, for a successor to `old`, by which it can tell a chain that ends after its leaf. */
Certificate *certificate_renew(const Certificate *old, const CertificateOptions *options,
                               Failure *failure);

/* Replaces the chain and the key of another TLS server. */
bool certificate_install(const Certificate *certificate, SSL_CTX *context);

/* Handshakes that are under way keep what they need. */
void certificate_destroy(Certificate *certificate);

Fingerprint fingerprint_of(const X509 *x509);

/* Takes it as openssl prints it, too: any letter case, with or without the prefix and colons. */
bool fingerprint_parse(const char *text, Fingerprint *fingerprint);
bool fingerprint_equal(const Fingerprint *a, const Fingerprint *b);
