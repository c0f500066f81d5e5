/* A TLS 1.3 handshake over bytes that the caller carries. It only agrees on keys; once they are
 * exported it is freed, and no TLS record ever holds game data. */
#pragma once

#include "protocol/security/cipher.h"
#include "protocol/security/trust.h"

typedef struct Tls Tls;

typedef enum TlsProgress {
    TLS_WAITING,
    TLS_DONE,
    TLS_FAILED
} TlsProgress;

/* Quick. Call it before another thread uses OpenSSL. */
void tls_initialize(void);

/* For a worker's thread: loads what a client's first handshake needs, which takes milliseconds. */
void tls_warm_up(void);

SSL_CTX *tls_context_create(bool is_client);

Tls *tls_accept(const Certificate *certificate);
Tls *tls_connect(void);
void tls_destroy(Tls *tls);

/* Takes what has come, which is nothing for a client's first call, and appends what to send. */
TlsProgress tls_advance(Tls *tls, Bytes received, Buffer *to_send, Failure *failure);

/* These need TLS_DONE. Both ends must have the same `context`, or their keys differ. */
TrustCheck *tls_check_server(const Tls *tls, Trust *trust);
void tls_start_cipher(const Tls *tls, Bytes context, Cipher *cipher);
