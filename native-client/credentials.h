/* What a client keeps on disk: whom it trusts, and its guest's secrets. A worker does all that
 * touches a file or the system's CAs, so that a slow disk costs no frame. */
#pragma once

#include "native-client/secret.h"

#include <freshet/client.h>

typedef struct Credentials {
    Worker *worker; /* NULL in a simulation. */

    /* Read these only once the worker has been idle. */
    bool is_usable;
    Failure failure;
    Trust *trust;     /* NULL for plaintext. */
    Secrets *secrets; /* NULL unless the guest's secret is a stored one. */

    HostPort server;
    char *storage_path, *fingerprint, *ca_path;
    bool has_default_storage, needs_secret, plaintext;
} Credentials;

/* Starts to load them. A simulated client has them at once, and has no default storage. */
Credentials *credentials_open(const FreshetClientOptions *options, const HostPort *server,
                              bool is_simulated);

/* Does not wait for the worker. */
void credentials_close(Credentials *credentials);
