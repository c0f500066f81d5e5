#include "native-client/credentials.h"

#include "native-client/known_keys.h"
#include "protocol/security/tls.h"
#include "support/files.h"
#include "support/log.h"
#include "support/system.h"

/* A folder that the program did not ask for must not keep it from playing. */
static const char *open_storage(const Credentials *self) {
    const char *path = self->storage_path;
    Failure failure = {"there is no home folder"};
    if (path &&
        (known_keys_start(path, &failure) || file_exists(path_join(path, SECRET_FILE).text)))
        return path;
    if (!self->has_default_storage) return path;
    log_warn("keeping no guest's secret and no server's key: %s", failure.text);
    return NULL;
}

static bool read_all(Credentials *self, Failure *failure) {
    const char *storage_path = open_storage(self);
    if (storage_path && self->needs_secret) {
        self->secrets = secrets_open(storage_path, &self->server, self->worker, failure);
        if (!self->secrets) return false;
    }
    if (self->plaintext)
        return !(self->fingerprint || self->ca_path) ||
               fail(failure, "plaintext cannot verify a server");
    self->trust = trust_create(
        &(TrustOptions){self->server, self->fingerprint, self->ca_path, storage_path, self->worker},
        failure);
    return self->trust;
}

static void load(void *argument) {
    Credentials *self = argument;
    self->is_usable = read_all(self, &self->failure);
    if (self->worker && (self->trust || self->secrets)) tls_warm_up();
}

static char *copy_if_given(const char *text) {
    return text ? copy_string(text) : NULL;
}

Credentials *credentials_open(const FreshetClientOptions *options, const HostPort *server,
                              bool is_simulated) {
    Credentials *self = NEW(Credentials);
    *self = (Credentials){.server = *server,
                          .fingerprint = copy_if_given(options->fingerprint),
                          .ca_path = copy_if_given(options->ca_path),
                          .has_default_storage = !options->storage_path && !is_simulated,
                          .needs_secret = !options->secret && !options->token,
                          .plaintext = options->plaintext};
    Path folder;
    if (self->has_default_storage && xdg_folder("XDG_DATA_HOME", ".local/share", &folder))
        self->storage_path = copy_string(folder.text);
    else if (options->storage_path && *options->storage_path)
        self->storage_path = copy_string(options->storage_path);

    /* In this order, an exit waits for the worker before OpenSSL cleans up. */
    if (!is_simulated) {
        tls_initialize();
        self->worker = worker_create();
    }
    worker_post(self->worker, load, self);
    return self;
}

static void destroy(void *argument) {
    Credentials *self = argument;
    trust_destroy(self->trust);
    secrets_close(self->secrets);
    free(self->storage_path);
    free(self->fingerprint);
    free(self->ca_path);
    free(self);
}

void credentials_close(Credentials *credentials) {
    if (credentials) worker_finish(credentials->worker, destroy, credentials);
}
