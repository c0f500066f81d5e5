/* A request in the store. One that is queued is the msgpack map {name, account, args}, its *order*.
 * One that has run is {digest, expires_us, code, text, answer}, with no code after an answer. */
#pragma once

#include "server/game/open_calls.h"

#define PREFIX_KEYED "key/"
#define PREFIX_OWN "own/"

/* Of an order. It tells a repeat from another request under the same key. */
typedef struct OrderDigest {
    uint8_t bytes[16];
} OrderDigest;

typedef struct RequestRecord {
    bool has_run;
    const char *name, *account;
    FreshetValue args;

    OrderDigest digest;
    Micros expires_at; /* Since 1970. */
    CallOutcome outcome;
} RequestRecord;

OrderDigest order_digest(Bytes order);

/* Replaces the contents of `out`. */
Bytes request_record_encode(Buffer *out, const RequestRecord *record);

/* It lasts until the decoder is used again, and while `bytes` do. */
bool request_record_decode(Decoder *decoder, Bytes bytes, RequestRecord *record);
