/* What a server keeps on its machine when no flag says otherwise: its saves, its key and the
 * gateway's secret.
 *
 * Every game gets a data folder, if only for bans and names. A game that saves nothing of its own
 * can do without, so that two of its servers can run side by side. Whether a game uses the store
 * shows only when it does, and a server that has no folder then stops. */
#include "server/app/settings.h"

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

void state_locate(Settings *settings) {
    HostOptions *options = &settings->host;
    const char *usual = find_default_folder(settings->game->id, &settings->default_folder);
    if (!settings->no_save) options->data_path = settings->data_path ? settings->data_path : usual;
    /* A zone only looks into the folder, for saves that were not imported. */
    const char *written = settings->cluster.nats.urls ? settings->data_path : options->data_path;
    if (!options->sessions.certificate.chain_path)
        options->sessions.certificate.folder =
            own_key_settle(written, usual, &settings->key_folder);
    if (!options->sessions.limits.gateway_secret &&
        gateway_secret_load(&settings->secret, &settings->secret_problem))
        options->sessions.limits.gateway_secret = settings->secret.text;
}

static bool declares_saves(const FreshetGame *game) {
    if (game->player_fields || game->requests) return true;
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

Host *state_create_host(Settings *settings, Failure *failure) {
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
    settings->folder_problem = *failure;
    options.data_path = NULL;
    return host_create(game, &options, clock_now(), failure);
}

void state_announce(const Settings *settings, const Host *host) {
    if (*settings->secret_problem.text)
        log_warn("a gateway needs --gateway-secret: %s", settings->secret_problem.text);
    if (*settings->folder_problem.text)
        log_warn("bans and names last only until this server stops: %s",
                 settings->folder_problem.text);
    else if (host->options.data_path && !host->options.sessions.zone)
        log_info("saving in %s", host->options.data_path);
}

bool state_suits_game(Settings *settings, const Host *host) {
    if (!host->sim.saves.has_used_keys || settings->has_noted_store) return true;
    settings->has_noted_store = true;
    if (*settings->folder_problem.text) {
        log_error("stopping, since the game uses the store: %s", settings->folder_problem.text);
        return false;
    }
    Path note = path_join(settings->default_folder.text, USES_STORE_FILE);
    if (host->options.data_path == settings->default_folder.text && !host->options.sessions.zone &&
        access(note.text, F_OK))
        file_write(note.text, (Bytes){0}, &(Failure){0});
    return true;
}
