/* The message that sends a client to another zone. */
#pragma once

#include "protocol/message.h"

enum {
    /* With no welcome between them. Servers that disagree must not pass a client round for ever. */
    TRANSFERS_IN_A_ROW_MAX = 8
};

typedef struct Transfer {
    const char *address; /* HOST:PORT */
    const char *zone;
    const char *fingerprint; /* Of the key that the server there must show. */
    const char *ticket;      /* NULL for a redirect. */
    uint32_t commands;       /* With a ticket: how many of the player's were processed. */
} Transfer;

Bytes transfer_encode(const Transfer *transfer, Buffer *out);

/* The strings are the message's. Whoever dials checks the address and the fingerprint. */
bool transfer_decode(Items items, Transfer *transfer);
