#include "server/app/state.h"

#include "protocol/security/own_key.h"
#include "support/log.h"

#include <string.h>
#include <unistd.h>

/* An empty file in the data folder, which tells the next server that the game cannot do without. */
#define USES_STORE_FILE "uses-store"

/* Percent-encodes what could leave the folder or hide in it, so no two ids share a name. */
static Path game_folder(const char *parent, const char *game_id) {
    static const char plain[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_-.";
    Buffer name = {0};
    for (const char *at = game_id; *at; at++) {
        bool is_plain = strchr(plain, *at) && (*at != '.' || at != game_id);
        buffer_printf(&name, is_plain ? "%c" : "%%%02X", (uint8_t)*at);
    }
    Path folder = path_join(parent, buffer_text(&name));
    buffer_free(&name);
    return folder;
}

static const char *find_default_folder(const char *game_id, Path *folder) {
    if (service_folder(folder)) return folder->text;
    Path parent;
    if (!game_id || !user_folder("XDG_STATE_HOME", ".local/state", &parent)) return NULL;
    *folder = game_folder(parent.text, game_id);
    return folder->text;
}

void state_locate(State *state, Settings *settings) {
    *state = (State){0};
    HostOptions *options = &settings->host;
    const char *usual = find_default_folder(settings->game->id, &state->default_folder);
    if (!settings->no_save) options->data_path = settings->data_path ? settings->data_path : usual;
    /* A zone only looks into the folder, for saves that were not imported. */
    const char *written = settings->cluster.nats.urls ? settings->data_path : options->data_path;
    if (!options->sessions.certificate.chain_path)
        options->sessions.certificate.folder = own_key_settle(written, usual, &state->key_folder);
    if (!options->sessions.limits.gateway_secret &&
        gateway_secret_load(&state->secret, &state->secret_problem))
        options->sessions.limits.gateway_secret = state->secret.text;
}

static bool declares_saves(const FreshetGame *game) {
    for (const FreshetKind *kind = game->kinds; kind && kind->name; kind++) {
        if (kind->saved_position) return true;
        for (const FreshetField *field = kind->fields; field && field->name; field++)
            if (field->saved) return true;
    }
    return false;
}

static bool needs_folder(const FreshetGame *game, const char *folder) {
    return declares_saves(game) ||
           (folder && !access(path_join(folder, USES_STORE_FILE).text, F_OK));
}

Host *state_create_host(State *state, const Settings *settings, Failure *failure) {
    const FreshetGame *game = settings->game;
    HostOptions options = settings->host;
    if (settings->no_save || settings->data_path || options.sessions.zone)
        return host_create(game, &options, clock_now(), failure);

    if (options.data_path) {
        Host *host = host_create(game, &options, clock_now(), failure);
        if (host) return host;
    } else {
        failure_set(failure, "there is no home folder to save in (--data names a folder, and "
                             "--no-save needs none)");
    }
    if (needs_folder(game, options.data_path)) return NULL;
    /* If the folder was not the cause, this fails as well. */
    state->folder_problem = *failure;
    options.data_path = NULL;
    return host_create(game, &options, clock_now(), failure);
}

void state_announce(const State *state, const Host *host) {
    if (*state->secret_problem.text)
        log_warn("a gateway needs --gateway-secret: %s", state->secret_problem.text);
    if (*state->folder_problem.text)
        log_warn("bans and names last only until this server stops: %s",
                 state->folder_problem.text);
    else if (host->options.data_path && !host->options.sessions.zone)
        log_info("saving in %s", host->options.data_path);
}

bool state_suits_game(State *state, const Host *host) {
    if (!host->sim.saves.has_used_keys || state->has_noted_store) return true;
    state->has_noted_store = true;
    if (*state->folder_problem.text) {
        log_error("stopping, since the game uses the store: %s", state->folder_problem.text);
        return false;
    }
    Path note = path_join(state->default_folder.text, USES_STORE_FILE);
    if (host->options.data_path == state->default_folder.text && !host->options.sessions.zone &&
        access(note.text, F_OK))
        file_write(note.text, (Bytes){0}, &(Failure){0});
    return true;
}
