/* The certificate for https and wss. libwebsockets could load it, but its own reload changes the
 * live context step by step, so a bad pair would leave the gateway with none. */
#pragma once

#include "support/failure.h"

#include <openssl/types.h>

typedef struct Tls {
    const char *certificate_path, *key_path; /* PEM, with the chain after the certificate. */
    SSL_CTX *pair;                           /* Only holds them, and makes no connections. */
} Tls;

/* Reads both files, or changes nothing. Open connections keep the pair that they started with. */
bool tls_load(Tls *tls, Failure *failure);

/* From now on, each handshake on `context` presents the pair that was last loaded. */
void tls_serve(Tls *tls, SSL_CTX *context);
double tls_remaining_seconds(const Tls *tls);
void tls_free(Tls *tls);
