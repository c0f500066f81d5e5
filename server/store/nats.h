/* A process's connection to NATS. It reconnects for ever, and any thread may use it. */
#pragma once

#include "support/buffer.h"
#include "support/clock.h"
#include "support/failure.h"

#include <nats/nats.h>
#include <stdatomic.h>

enum {
    NATS_PAYLOAD_BYTES = 1 << 20 /* nats-server's default limit, and the least that will do. */
};

typedef struct NatsOptions {
    const char *urls; /* With commas between them. Each may hold a user and password, or a token. */
    const char *credentials_path;
    const char *ca_path, *certificate_path, *key_path; /* Any of these requires TLS. */
    int64_t replicas; /* Of the streams that it creates (3, or 1 on a lone server). */
} NatsOptions;

typedef struct Nats {
    natsConnection *connection;
    jsCtx *jetstream;
    int64_t replicas;
    char *game; /* Escaped. Every name starts with it, so that games can share a NATS. */
    bool has_turnstile;
    _Atomic Micros turnstile_retry_at;
} Nats;

Nats *nats_connect(const NatsOptions *options, const char *game_id, Failure *failure);
void nats_disconnect(Nats *nats);
bool nats_is_connected(const Nats *nats);

/* Describes the calling thread's last error, and returns false. */
bool nats_fail(natsStatus status, Failure *failure);

/* Appends any text in the few characters that subjects, keys and bucket names all allow. */
void nats_escape(Buffer *out, const char *text);
void nats_unescape(Buffer *out, const char *escaped);
