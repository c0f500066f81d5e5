/* The certificate for https and wss. */
#pragma once

#include "protocol/security/certificate.h"

typedef struct Tls {
    CertificateOptions files;
    Certificate *certificate;
    SSL_CTX *context; /* For new connections. */
} Tls;

/* Reads both files, or changes nothing. Open connections keep the pair that they started with. */
bool tls_load(Tls *tls, Failure *failure);

double tls_remaining_seconds(const Tls *tls);
void tls_free(Tls *tls);
