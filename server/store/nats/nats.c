#include "server/store/nats/nats.h"

#include "server/store/thread.h"
#include "support/log.h"
#include "support/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

enum {
    URLS_MAX = 16,
    CONNECT_TIMEOUT_MS = 2000,
    RECONNECT_WAIT_MS = 100,
    STARTUP_WAIT_MS = 250,
    PING_INTERVAL_MS = 1000, /* A server that hangs is left after three. */
    UNANSWERED_PINGS_MAX = 2,
    WRITE_TIMEOUT_MS = 2000
};

/* These come from nats-server 2.11 on, while another put is being replicated. */
enum {
    ERROR_SAME_ID_UNDER_WAY = 10158,
    ERROR_SAME_SUBJECT_UNDER_WAY = 10164
};

bool nats_fail(natsStatus status, Failure *failure) {
    natsStatus last;
    const char *text = nats_GetLastError(&last);
    /* The library puts "(file.c:line): " in front. */
    const char *cause = text && last == status ? strstr(text, "): ") : NULL;
    cause = cause ? cause + strlen("): ") : natsStatus_GetText(status);
    return fail(failure, "NATS: %.*s", (int)strcspn(cause, "\r\n"), cause);
}

bool nats_is_contention(jsErrCode code) {
    return code == JSStreamWrongLastSequenceErr || (int)code == ERROR_SAME_ID_UNDER_WAY ||
           (int)code == ERROR_SAME_SUBJECT_UNDER_WAY;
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

static bool has_scheme(const char *url, const char *scheme) {
    return !strncasecmp(url, scheme, strlen(scheme));
}

/* The library ignores a URL's scheme, and would send the password to tls:// in the clear. */
static natsStatus set_servers(natsOptions *own, const char *urls) {
    char *copy = copy_string(urls), *rest = copy;
    const char *servers[URLS_MAX];
    int count = 0;
    natsStatus status = NATS_OK;
    while (!status && rest && count < URLS_MAX) {
        const char *url = strsep(&rest, ",");
        url = servers[count++] = url + strspn(url, " \t");
        if (has_scheme(url, "tls://"))
            status = natsOptions_SetSecure(own, true);
        else if (!*url || (strstr(url, "://") && !has_scheme(url, "nats://")))
            status = NATS_INVALID_ARG;
    }
    if (!status) status = rest ? NATS_INVALID_ARG : natsOptions_SetServers(own, servers, count);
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

static natsStatus configure(Nats *nats, const NatsOptions *options) {
    sigset_t before = thread_block_signals();
    natsStatus status = natsOptions_Create(&nats->options);
    thread_restore_signals(&before);
    if (!status) set_behaviour(nats->options);
    if (!status) status = set_servers(nats->options, options->urls);
    return status ? status : set_security(nats->options, options);
}

static natsStatus dial(Nats *nats) {
    NatsLink link = {0};
    sigset_t before = thread_block_signals();
    natsStatus status = natsConnection_Connect(&link.connection, nats->options);
    if (!status) status = natsConnection_JetStream(&link.jetstream, link.connection, NULL);
    thread_restore_signals(&before);
    if (status) {
        natsConnection_Destroy(link.connection);
        return status;
    }
    ARRAY_PUSH(nats->links, link);
    nats->jetstream = link.jetstream;
    nats->connection = link.connection;
    return status;
}

/* A refusal of the credentials or of TLS is not mended by waiting. */
static bool is_absence(natsStatus status) {
    return status == NATS_NO_SERVER || status == NATS_TIMEOUT || status == NATS_SYS_ERROR ||
           status == NATS_IO_ERROR || status == NATS_CONNECTION_CLOSED;
}

static natsStatus dial_when_up(Nats *nats) {
    for (bool has_said = false;; has_said = true) {
        natsStatus status = dial(nats);
        if (!is_absence(status) || !nats->keeps_waiting || !nats->keeps_waiting()) return status;
        Failure cause;
        nats_fail(status, &cause);
        if (!has_said) log_warn("waiting for %s", cause.text);
        nats_Sleep(STARTUP_WAIT_MS);
    }
}

void nats_redial(Nats *nats) {
    if (natsConnection_IsClosed(nats->connection) && !dial(nats)) on_reconnected(NULL, NULL);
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
    *nats = (Nats){.replicas = options->replicas,
                   .copies = 1,
                   .keeps_waiting = options->keeps_waiting,
                   .game = copy_string(buffer_text(&game))};
    buffer_free(&game);
    natsStatus status = configure(nats, options);
    if (!status) status = dial_when_up(nats);
    if (status == NATS_INVALID_ARG) /* The library's text would quote the password. */
        failure_set(
            failure,
            "--nats takes up to %d URLs, as nats://[USER:PASSWORD@]HOST[:PORT] or with tls://",
            URLS_MAX);
    else if (status == NATS_SECURE_CONNECTION_WANTED)
        failure_set(failure, "NATS: TLS is asked for, and the server does not offer it");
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
    for (size_t i = 0; i < nats->links.count; i++) {
        jsCtx_Destroy(nats->links.items[i].jetstream);
        natsConnection_Destroy(nats->links.items[i].connection);
    }
    natsOptions_Destroy(nats->options);
    free(nats->links.items);
    free(nats->game);
    free(nats);
}

bool nats_is_connected(const Nats *nats) {
    return natsConnection_Status(nats->connection) == NATS_CONN_STATUS_CONNECTED;
}

NatsName nats_subject(const Nats *nats, const char *topic, const char *rest) {
    NatsName subject;
    snprintf(subject.text, sizeof subject.text, "freshet.%s.%s%s", nats->game, topic, rest);
    return subject;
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
