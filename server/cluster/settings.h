/* The flags of a cluster. */
#pragma once

#include "server/store/nats/options.h"
#include "support/program/flags.h"

#include <freshet/game.h>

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

/* Carries out --import, and returns the exit status. */
int cluster_import(const ClusterSettings *settings, const FreshetGame *game);
