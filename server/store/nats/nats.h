/* A process's connection to NATS. Any thread may use it. */
#pragma once

#include "server/store/nats/options.h"
#include "support/buffer.h"
#include "support/clock.h"
#include "support/failure.h"
#include "support/memory.h"

#include <nats/nats.h>
#include <stdatomic.h>

enum {
    NATS_PAYLOAD_BYTES = 1 << 20 /* nats-server's default limit, and the least that will do. */
};

/* A subject, or the name of a stream. It has room for a game's longest id, escaped. */
typedef struct NatsName {
    char text[512];
} NatsName;

typedef struct NatsLink {
    natsConnection *connection;
    jsCtx *jetstream;
} NatsLink;

struct Nats {
    _Atomic(natsConnection *) connection; /* nats_redial replaces both. */
    _Atomic(jsCtx *) jetstream;
    natsOptions *options;
    ARRAY(NatsLink) links; /* Closed ones stay, since another thread may be about to use one. */
    int64_t replicas;      /* As wished, or 0. */
    int64_t copies;        /* The most that a stream was found to have. Set at start-up. */
    char *game;            /* Escaped. Every name starts with it, so that games can share a NATS. */
    bool (*keeps_waiting)(void);
    bool has_put_lock;
    _Atomic Micros put_lock_retry_at;
};

Nats *nats_connect(const NatsOptions *options, const char *game_id, Failure *failure);
void nats_disconnect(Nats *nats);
bool nats_is_connected(const Nats *nats);

/* The library reconnects by itself, except that two refusals of its credentials close it for good.
 * This dials anew if so. It blocks, is for one thread, and leaves subscriptions to be renewed. */
void nats_redial(Nats *nats);

/* Describes the calling thread's last error, and returns false. */
bool nats_fail(natsStatus status, Failure *failure);

/* Whether a put was refused because of another put to its key. */
bool nats_is_contention(jsErrCode code);

/* The subject "freshet.GAME.TOPIC", followed by `rest`. */
NatsName nats_subject(const Nats *nats, const char *topic, const char *rest);
/* Appends any text in the few characters that subjects, keys and bucket names all allow. */
void nats_escape(Buffer *out, const char *text);
void nats_unescape(Buffer *out, const char *escaped);

/* put_lock.c. At start-up, for a NATS with replicas. Until then the other two do nothing. */
natsStatus put_lock_open(Nats *nats);

/* Waits a second at most. Gives what `put_lock_release` needs, or 0. */
uint64_t put_lock_acquire(Nats *nats, const char *key);
void put_lock_release(Nats *nats, uint64_t lock);
