#include "protocol/security/own_key.h"

#include "protocol/security/certificate.h"
#include "support/log.h"
#include "support/system.h"

#include <openssl/crypto.h>
#include <stdio.h>

static bool has_key(const char *folder) {
    return folder && file_exists(path_join(folder, SELF_SIGNED_FILE).text);
}

/* Makes the key if the folder has none. */
static bool check_key(const char *folder, Failure *failure) {
    Certificate *certificate = certificate_obtain(&(CertificateOptions){.folder = folder}, failure);
    bool usable = certificate;
    certificate_destroy(certificate);
    return usable;
}

static void copy_key(const char *from, const char *to) {
    Buffer pem = {0};
    Failure failure;
    if (!file_read(path_join(from, SELF_SIGNED_FILE).text, &pem, &failure) ||
        !file_read_or_write(path_join(to, SELF_SIGNED_FILE).text, &pem, &failure))
        log_debug("keeping no copy of the key: %s", failure.text);
    if (pem.data) OPENSSL_cleanse(pem.data, pem.capacity);
    buffer_free(&pem);
}

const char *own_key_settle(const char *data_path, const char *default_data_path, Path *folder) {
    Path state, home;
    const char *places[] = {
        data_path, default_data_path && file_exists(default_data_path) ? default_data_path : NULL,
        xdg_folder("XDG_STATE_HOME", ".local/state", &state) ? state.text : NULL};
    const char *source = NULL;
    Failure failure = {"there is no home folder"};
    for (size_t i = 0; !source && i < COUNT_OF(places); i++)
        if (has_key(places[i])) source = places[i];
    /* A service writes nothing to its user's home, but may have a key there from before. */
    if (!source && user_folder("XDG_STATE_HOME", ".local/state", &home) && has_key(home.text))
        source = home.text;
    /* A new key starts in the widest place, so that servers that start together agree on it. */
    for (size_t i = COUNT_OF(places); !source && i--;)
        if (places[i] && check_key(places[i], &failure)) source = places[i];
    if (!source) {
        /* A data folder that cannot be written stops the server, with a message of its own. */
        if (!data_path) log_warn("the key lasts only until this server stops: %s", failure.text);
        return NULL;
    }
    /* A damaged key is not spread. Loading it is what reports it. */
    bool usable = check_key(source, &failure);
    for (size_t i = 0; usable && i < COUNT_OF(places); i++)
        if (places[i] && !has_key(places[i])) copy_key(source, places[i]);
    snprintf(folder->text, sizeof folder->text, "%s", source);
    return folder->text;
}
