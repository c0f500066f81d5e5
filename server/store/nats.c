#include "server/store/nats.h"

#include "server/store/thread.h"
#include "support/log.h"
#include "support/memory.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>
#include <unistd.h>

enum {
    URLS_MAX = 16,
    CONNECT_TIMEOUT_MS = 2000,
    RECONNECT_WAIT_MS = 100,
    PING_INTERVAL_MS = 1000, /* A server that hangs is left after three. */
    UNANSWERED_PINGS_MAX = 2,
    WRITE_TIMEOUT_MS = 2000
};

bool nats_fail(natsStatus status, Failure *failure) {
    natsStatus last;
    const char *text = nats_GetLastError(&last);
    /* The library puts "(file.c:line): " in front. */
    const char *cause = text && last == status ? strstr(text, "): ") : NULL;
    cause = cause ? cause + strlen("): ") : natsStatus_GetText(status);
    return fail(failure, "NATS: %.*s", (int)strcspn(cause, "\r\n"), cause);
}

static void on_disconnected(natsConnection *connection, void *nothing) {
    (void)nothing;
    if (!natsConnection_IsClosed(connection)) log_warn("lost the connection to NATS");
}

static void on_reconnected(natsConnection *connection, void *nothing) {
    (void)connection, (void)nothing;
    log_info("connected to NATS again");
}

static void on_error(natsConnection *connection, natsSubscription *subscription, natsStatus status,
                     void *nothing) {
    (void)connection, (void)subscription, (void)nothing;
    log_warn("NATS: %s", natsStatus_GetText(status));
}

static natsStatus set_servers(natsOptions *own, const char *urls) {
    char *copy = copy_string(urls), *rest = copy;
    const char *servers[URLS_MAX];
    int count = 0;
    while (rest && count < URLS_MAX) servers[count++] = strsep(&rest, ",");
    natsStatus status = rest ? NATS_INVALID_ARG : natsOptions_SetServers(own, servers, count);
    free(copy);
    return status;
}

static natsStatus set_security(natsOptions *own, const NatsOptions *options) {
    natsStatus status = NATS_OK;
    const char *certificate = options->certificate_path;
    if (options->credentials_path)
        status = natsOptions_SetUserCredentialsFromFiles(own, options->credentials_path, NULL);
    if (!status && (options->ca_path || certificate)) status = natsOptions_SetSecure(own, true);
    if (!status && options->ca_path)
        status = natsOptions_LoadCATrustedCertificates(own, options->ca_path);
    if (!status && certificate)
        status = natsOptions_LoadCertificatesChain(
            own, certificate, options->key_path ? options->key_path : certificate);
    return status;
}

/* With valid constants, these cannot fail. */
static void set_behaviour(natsOptions *own) {
    natsOptions_SetName(own, "freshet");
    natsOptions_SetTimeout(own, CONNECT_TIMEOUT_MS);
    natsOptions_SetMaxReconnect(own, -1);
    natsOptions_SetReconnectWait(own, RECONNECT_WAIT_MS);
    natsOptions_SetReconnectJitter(own, RECONNECT_WAIT_MS, RECONNECT_WAIT_MS);
    natsOptions_SetPingInterval(own, PING_INTERVAL_MS);
    natsOptions_SetMaxPingsOut(own, UNANSWERED_PINGS_MAX);
    natsOptions_SetWriteDeadline(own, WRITE_TIMEOUT_MS);
    natsOptions_SetFailRequestsOnDisconnect(own, true);
    natsOptions_SetSendAsap(own, true);
    natsOptions_SetNoEcho(own, true);
    natsOptions_SetDisconnectedCB(own, on_disconnected, NULL);
    natsOptions_SetReconnectedCB(own, on_reconnected, NULL);
    natsOptions_SetErrorHandler(own, on_error, NULL);
}

static natsStatus dial(Nats *nats, const NatsOptions *options) {
    natsOptions *own = NULL;
    sigset_t before = thread_block_signals();
    natsStatus status = natsOptions_Create(&own);
    if (!status) set_behaviour(own);
    if (!status) status = set_servers(own, options->urls);
    if (!status) status = set_security(own, options);
    if (!status) status = natsConnection_Connect(&nats->connection, own);
    if (!status) status = natsConnection_JetStream(&nats->jetstream, nats->connection, NULL);
    natsOptions_Destroy(own);
    thread_restore_signals(&before);
    return status;
}

/* The library would not say which file, and reads credentials only when a server asks for them. */
static bool check_files(const NatsOptions *options, Failure *failure) {
    const char *paths[] = {options->credentials_path, options->ca_path, options->certificate_path,
                           options->key_path};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        if (paths[i] && access(paths[i], R_OK))
            return fail(failure, "cannot read %s: %s", paths[i], strerror(errno));
    return true;
}

Nats *nats_connect(const NatsOptions *options, const char *game_id, Failure *failure) {
    if (!check_files(options, failure)) return NULL;
    Buffer game = {0};
    nats_escape(&game, game_id);
    Nats *nats = NEW(Nats);
    *nats = (Nats){.replicas = options->replicas, .game = copy_string(buffer_text(&game))};
    buffer_free(&game);
    natsStatus status = dial(nats, options);
    if (status == NATS_INVALID_ARG) /* The library's text would quote the password. */
        failure_set(failure, "--nats takes up to %d URLs, as nats://[USER:PASSWORD@]HOST[:PORT]",
                    URLS_MAX);
    else if (status)
        nats_fail(status, failure);
    else if (natsConnection_GetMaxPayload(nats->connection) < NATS_PAYLOAD_BYTES)
        failure_set(failure, "NATS: max_payload must be 1MB or more");
    else
        return nats;
    nats_disconnect(nats);
    return NULL;
}

void nats_disconnect(Nats *nats) {
    if (!nats) return;
    jsCtx_Destroy(nats->jetstream);
    natsConnection_Destroy(nats->connection);
    free(nats->game);
    free(nats);
}

bool nats_is_connected(const Nats *nats) {
    return natsConnection_Status(nats->connection) == NATS_CONN_STATUS_CONNECTED;
}

void nats_escape(Buffer *out, const char *text) {
    for (const unsigned char *at = (const unsigned char *)text; *at; at++) {
        if (isascii(*at) && isalnum(*at))
            buffer_append(out, at, 1);
        else
            buffer_printf(out, "_%02X", *at);
    }
}

void nats_unescape(Buffer *out, const char *escaped) {
    for (const char *at = escaped; *at; at++) {
        uint8_t *byte = buffer_extend(out, 1);
        *byte = (uint8_t)*at;
        if (*at != '_' || !at[1] || !at[2]) continue;
        *byte = (uint8_t)strtoul((char[]){at[1], at[2], '\0'}, NULL, 16);
        at += 2;
    }
}
