/* How a client decides that a server is the one it meant.
 *
 *   with a fingerprint   only that key
 *   with a CA            a chain to it, for the host's name
 *   otherwise            loopback; or a chain to one of the system's CAs; or the key that this host
 *                        and port had the first time, as ssh does
 */
#pragma once

#include "protocol/security/certificate.h"
#include "support/address.h"
#include "support/worker.h"

#include <openssl/x509.h>

#define TRUST_SYSTEM_CAS "system"
#define PINS_FOLDER "servers" /* Has a file HOST_PORT for each first-use key. */

typedef struct Trust Trust;
typedef struct TrustCheck TrustCheck;

typedef struct TrustOptions {
    HostPort server;
    const char *fingerprint;
    const char *ca_path;      /* A PEM file, or TRUST_SYSTEM_CAS. */
    const char *storage_path; /* For first-use keys. Without it they last as long as the Trust. */
    Worker *worker; /* For checks that read files or ask the system. Without it they block. */
} TrustOptions;

/* What a server showed in a handshake. */
typedef struct Proof {
    Fingerprint key;
    bool is_vouched_for; /* By a CA, for the name that was dialled. */
} Proof;

/* This reads the CAs, so it may block. */
Trust *trust_create(const TrustOptions *options, Failure *failure);
void trust_destroy(Trust *trust);

/* `chain` starts with the server's own certificate, whose key it has proved to hold. */
TrustCheck *trust_check_start(Trust *trust, STACK_OF(X509) * chain);
bool trust_check_is_done(const TrustCheck *check);

/* Once it is done: whether the server is trusted. */
bool trust_check_conclude(const TrustCheck *check, Failure *failure);

/* Does not wait. */
void trust_check_release(TrustCheck *check);

/* Of the last check that passed. */
const Proof *trust_last_proof(const Trust *trust);

/* In lower case, and without a trailing dot. */
HostPort trust_canonical_name(HostPort server);

/* By what was typed, since whoever answers a look-up could say that a name is loopback. */
bool trust_is_loopback(const HostPort *server);
