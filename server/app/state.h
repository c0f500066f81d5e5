/* What a server keeps on its machine when no flag says otherwise: its saves, its key and the
 * gateway's secret.
 *
 * Every game gets a data folder, if only for bans and names. A game that saves nothing of its own
 * can do without, so that two of its servers can run side by side. Whether a game uses the store
 * shows only when it does, and a server that has no folder then stops. */
#pragma once

#include "server/app/settings.h"
#include "support/files.h"
#include "support/program/shared_state.h"

/* The settings point into it, so it has to outlive the host. */
typedef struct State {
    Path default_folder, key_folder;
    GatewaySecret secret;
    Failure secret_problem; /* Empty unless there is no secret. */
    Failure folder_problem; /* Empty unless the server does without a folder that it wanted. */
    bool has_noted_store;
} State;

/* Completes `settings->host`. */
void state_locate(State *state, Settings *settings);
Host *state_create_host(State *state, const Settings *settings, Failure *failure);

/* Logs where the saves go, and what the server does without. */
void state_announce(const State *state, const Host *host);

/* Between ticks. False, with an error in the log, once the game uses a store that has no folder. */
bool state_suits_game(State *state, const Host *host);
