/* What can be said of NATS without libnats, so that a server can be built without it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct Nats Nats;

typedef struct NatsOptions {
    const char *urls; /* With commas between them. Each may hold a user and password, or a token. */
    const char *credentials_path;
    const char *ca_path, *certificate_path, *key_path; /* Any of these requires TLS. */
    int64_t replicas;            /* Of the streams that it creates (3, or 1 on a lone server). */
    bool (*keeps_waiting)(void); /* For servers that are not up yet (it does not wait). */
} NatsOptions;
