/* Where the newest transfer leads, and by which key that server is known. Zero leads nowhere. */
#pragma once

#include "protocol/security/trust.h"
#include "protocol/transfer.h"

typedef struct TransferTarget {
    HostPort server;
    Trust *trust;
    uint32_t hops; /* Transfers since a login was last answered. The owner clears it. */
} TransferTarget;

/* Reads a `transfer` message, and takes its server and key. */
bool transfer_target_change(TransferTarget *target, Items items, Transfer *transfer,
                            Failure *failure);
void transfer_target_free(TransferTarget *target);
