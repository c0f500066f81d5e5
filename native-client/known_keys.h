/* Which of a guest's secrets each server key has been shown, kept in the client's folder. */
#pragma once

#include "protocol/security/certificate.h"
#include "support/address.h"
#include "support/memory.h"

/* What a secret is derived from: HOST:PORT, or a host alone. */
typedef struct Label {
    char text[sizeof(HostPort) + sizeof ":65535"];
} Label;

typedef enum Ground {
    GROUND_WELCOMED, /* The key's server took that secret. */
    GROUND_VOUCHED,  /* A CA vouched for the key under that host's name. */
    GROUND_PINNED    /* Release 0.1 pinned the key there. */
} Ground;

typedef struct KnownKey {
    Fingerprint key;
    Ground ground;
    Label label;
} KnownKey;

typedef ARRAY(KnownKey) KnownKeys;

Label label_of_address(const HostPort *server);
Label label_of_host(const HostPort *server);

/* Starts the file from the folder's pins, so call it before any is added. False if it cannot. */
bool known_keys_start(const char *storage_path, Failure *failure);

/* Skips lines that it cannot read. The caller frees `items`. */
KnownKeys known_keys_read(const char *storage_path);

/* Whether the entry is new, and there is room for it. */
bool known_keys_lack(const KnownKeys *known, const KnownKey *entry);

/* Failing is harmless, since the address that was dialled needs no entry. */
void known_keys_add(const char *storage_path, const KnownKey *entry);
