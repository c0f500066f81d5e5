/* What a server's flags ask for. */
#pragma once

#include "server/app/host.h"
#include "server/cluster/cluster.h"

typedef struct Settings {
    const FreshetGame *game; /* The one that was given, or its variant for a cluster. */
    HostOptions host;        /* state_locate fills in what comes from the machine's folders. */
    bool has_admin;
    Address admin;
    const char *admin_token;
    ClusterSettings cluster;
    const char *data_path;
    bool no_save;
} Settings;

/* Takes the stock flags and the game's. A mistake in the command line ends the process. */
bool settings_read(Settings *settings, int argc, char **argv, const FreshetGame *game,
                   Failure *failure);
