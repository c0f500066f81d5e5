/* What a server's flags ask for, and what its machine provides where they say nothing. */
#pragma once

#include "server/app/host.h"
#include "server/cluster/cluster.h"
#include "support/files.h"
#include "support/program/admin_http.h"
#include "support/program/shared_state.h"

typedef struct Settings {
    const FreshetGame *game; /* The one that was given, or its variant for a cluster. */
    HostOptions host;        /* state_locate fills in what comes from the machine's folders. */
    bool has_admin;
    AdminHttpOptions admin;
    ClusterSettings cluster;
    const char *data_path;
    bool no_save, prints_schema;

    /* For state.c. `host` points into these, so the settings have to outlive the host. */
    Path default_folder, key_folder;
    GatewaySecret secret;
    Failure secret_problem; /* Empty unless there is no secret. */
    Failure folder_problem; /* Empty unless the server does without a folder that it wanted. */
    bool has_noted_store;
} Settings;

/* Takes the stock flags and the game's. A mistake in the command line ends the process. */
bool settings_read(Settings *settings, int argc, char **argv, const FreshetGame *game,
                   Failure *failure);

/* state.c. Completes `settings->host`. */
void state_locate(Settings *settings);
Host *state_create_host(Settings *settings, Failure *failure);

/* Logs where the saves go, and what the server does without. */
void state_announce(const Settings *settings, const Host *host);

/* Between ticks. False, with an error in the log, once the game uses a store that has no folder. */
bool state_suits_game(Settings *settings, const Host *host);
