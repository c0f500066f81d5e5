/* A server as one instance of a zone. Only cluster_open and cluster_import need NATS. */
#pragma once

#include "protocol/message.h"
#include "server/sessions/zone.h"
#include "server/store/nats/options.h"
#include "support/program/flags.h"

enum {
    GAME_VALUE_BYTES_MAX = 16 << 10, /* A message's value, or a transfer's note. */
    TOPIC_BYTES_MAX = 64
};

typedef struct ClusterSettings {
    NatsOptions nats;
    const char *zone, *instance;
    HostPort public_address;
    double lease_seconds;
    const char *import_path;
} ClusterSettings;

void cluster_add_flags(Flags *flags, ClusterSettings *settings);
/* Fills in the defaults, and ends the program after a wrong combination. */
void cluster_settings_check(ClusterSettings *settings, const HostPort *listen);

/* Connects, and sets `*zone` for the host. Close that after a failure too. */
bool cluster_open(Zone **zone, const ClusterSettings *settings, const char *game_id,
                  const char *data_path, Failure *failure);
/* Carries out --import, and returns the exit status. */
int cluster_import(const ClusterSettings *settings, const char *game_id);

/* The game's own messages. A single server hears its own too. */
bool messages_publish(Simulation *sim, const FreshetMessage *message, Bytes value);
void messages_on_publish(Simulation *sim, Items items);
