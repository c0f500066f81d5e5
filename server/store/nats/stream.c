#include "server/store/nats/stream.h"

#include "protocol/values/text.h"
#include "server/store/instance_id.h"
#include "support/log.h"

#include <inttypes.h>
#include <jansson.h>
#include <stdio.h>
#include <string.h>

#define PAUSE_AFTER_SILENCE MILLIS(100)
#define DUPLICATE_WINDOW SECONDS(30) /* Far longer than a put can be under way. */
#define OPEN_TIMEOUT SECONDS(15)     /* Servers that have just started must first elect a leader. */

/* For any narrower wildcard, nats-server 2.9 goes through all of a stream's subjects, which in a
 * large bucket takes so long that the connection is dropped. */
#define EVERY_SUBJECT ">"

enum {
    REQUEST_TIMEOUT_MS = 2000,
    OPEN_RETRY_MS = 100,
    REPLAY_WAIT_MS = 500,
    CONTENTION_WAIT_MS = 5, /* The other put is replicated by then, and the next read sees it. */
    REPLICAS_DEFAULT = 3
};

static const char *subject_of(Stream *stream, const char *key) {
    stream->subject.size = stream->prefix_bytes;
    if (key)
        nats_escape(&stream->subject, key);
    else
        buffer_append_text(&stream->subject, ">");
    return buffer_text(&stream->subject);
}

static natsStatus create(Stream *stream, const StreamOptions *options, jsErrCode *code) {
    const char *subjects = subject_of(stream, NULL);
    Nats *nats = stream->nats;
    jsOptions request = {.Wait = REQUEST_TIMEOUT_MS};
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = buffer_text(&stream->name);
    config.Subjects = &subjects;
    config.SubjectsLen = 1;
    config.MaxMsgsPerSubject = options->kind == STREAM_BUCKET ? 1 : -1;
    config.MaxAge = options->lifetime * 1000;
    config.Duplicates = options->lifetime ? 0 : DUPLICATE_WINDOW * 1000;
    config.Discard = js_DiscardNew;
    config.AllowRollup = true;
    config.Replicas = nats->replicas ? nats->replicas : REPLICAS_DEFAULT;
    natsStatus status = js_AddStream(NULL, nats->jetstream, &config, &request, code);
    if (*code != JSStreamReplicasNotSupportedErr || nats->replicas) return status;
    config.Replicas = 1;
    return js_AddStream(NULL, nats->jetstream, &config, &request, code);
}

/* Values must last as long as the longest that any of their writers asks for. */
static natsStatus lengthen_lifetime(Nats *nats, jsStreamConfig *config, Micros lifetime,
                                    jsErrCode *code) {
    if (!config->MaxAge || config->MaxAge >= lifetime * 1000) return NATS_OK;
    config->MaxAge = lifetime * 1000;
    return js_UpdateStream(NULL, nats->jetstream, config, &(jsOptions){.Wait = REQUEST_TIMEOUT_MS},
                           code);
}

static natsStatus find(Stream *stream, const StreamOptions *options, jsErrCode *code) {
    Nats *nats = stream->nats;
    jsStreamInfo *info = NULL;
    natsStatus status = js_GetStreamInfo(&info, nats->jetstream, buffer_text(&stream->name),
                                         &(jsOptions){.Wait = REQUEST_TIMEOUT_MS}, code);
    if (!status && info->Cluster && !info->Cluster->Leader) status = NATS_TIMEOUT;
    if (!status && info->Config->Replicas > nats->copies) nats->copies = info->Config->Replicas;
    if (!status && info->Config->Replicas > 1) status = put_lock_open(nats);
    if (!status) status = lengthen_lifetime(nats, info->Config, options->lifetime, code);
    jsStreamInfo_Destroy(info);
    return status;
}

/* A stream that another process is just creating is listed before it takes values. */
static bool takes_values(Stream *stream, Failure *failure) {
    /* The revision is also the message's id, which nats-server 2.11 keeps even after a refusal. */
    uint64_t impossible_revision = INT64_MAX - instance_id_draw();
    Outcome outcome = stream_put(stream, "probe", (Bytes){0}, &impossible_revision, failure);
    return outcome == OUTCOME_CONFLICT || stream->is_full;
}

/* Too few nodes of a cluster are up, or they have not heard of each other yet. */
static bool is_still_forming(natsStatus status, jsErrCode code) {
    return status == NATS_TIMEOUT || code == JSClusterNotAvailErr || code == JSClusterNoPeersErr;
}

static bool await_stream(Stream *stream, const StreamOptions *options, Failure *failure) {
    bool (*keeps_waiting)(void) = stream->nats->keeps_waiting;
    for (Micros deadline = clock_now() + OPEN_TIMEOUT;; nats_Sleep(OPEN_RETRY_MS)) {
        jsErrCode code = 0;
        /* One that exists keeps its other settings, which the operator may have changed. */
        natsStatus status = find(stream, options, &code);
        if (code == JSStreamNotFoundErr && !(status = create(stream, options, &code)))
            status = find(stream, options, &code);
        if (!status && takes_values(stream, failure)) return true;
        if (status == NATS_NO_RESPONDERS || code == JSNotEnabledErr)
            return fail(failure, "NATS: JetStream is off; start nats-server with --jetstream");
        if (status) nats_fail(status, failure);
        if (code == JSStreamReplicasNotSupportedErr || code == JSNotEnabledForAccountErr ||
            (keeps_waiting && !keeps_waiting()))
            return false;
        if (clock_now() < deadline) continue;
        if (!keeps_waiting || !is_still_forming(status, code)) return false;
        log_warn("waiting for %s", failure->text);
        deadline = clock_now() + OPEN_TIMEOUT;
    }
}

bool stream_open(Stream *stream, Nats *nats, const StreamOptions *options, Failure *failure) {
    bool is_bucket = options->kind == STREAM_BUCKET;
    *stream = (Stream){.nats = nats, .retry_at = LONG_AGO};
    buffer_printf(&stream->name, "%sfreshet-%s-%s", is_bucket ? "KV_" : "", nats->game,
                  options->name);
    buffer_printf(&stream->subject, is_bucket ? "$KV.freshet-%s-%s." : "freshet.%s.%s.", nats->game,
                  options->name);
    stream->prefix_bytes = stream->subject.size;
    return await_stream(stream, options, failure);
}

void stream_close(Stream *stream) {
    natsSubscription_Destroy(stream->replay);
    buffer_free(&stream->name);
    buffer_free(&stream->subject);
    buffer_free(&stream->query);
}

void entry_free(Entry *entry) {
    buffer_free(&entry->key);
    buffer_free(&entry->value);
}

/* Even asking can take seconds, while the library dials a server that hangs. */
static bool is_reachable(Stream *stream, Failure *failure) {
    if (clock_now() < stream->retry_at) return fail(failure, "NATS does not answer");
    if (nats_is_connected(stream->nats)) return true;
    stream->retry_at = clock_now() + PAUSE_AFTER_SILENCE;
    return fail(failure, "NATS is not connected");
}

static bool fail_request(Stream *stream, natsStatus status, Failure *failure) {
    if (status == NATS_TIMEOUT) stream->retry_at = clock_now() + PAUSE_AFTER_SILENCE;
    return nats_fail(status, failure);
}

static bool read_reply(const Stream *stream, json_t *reply, Entry *entry, Failure *failure) {
    const json_t *error = json_object_get(reply, "error");
    if (json_integer_value(json_object_get(error, "err_code")) == JSNoMessageFoundErr) return true;
    const char *problem = json_string_value(json_object_get(error, "description"));
    if (problem) return fail(failure, "NATS: %s", problem);

    const char *subject = "", *data = "";
    json_int_t revision = 0;
    json_unpack(reply, "{s:{s:I,s:s,s?s}}", "message", "seq", &revision, "subject", &subject,
                "data", &data);
    Arena arena = {0};
    Bytes value;
    bool ok = revision && strlen(subject) >= stream->prefix_bytes &&
              base64_decode(text_bytes(data), &arena, &value);
    if (ok) buffer_append(&entry->value, value.data, value.size);
    arena_free(&arena);
    if (!ok) return fail(failure, "NATS: a reply cannot be read");
    entry->revision = (uint64_t)revision;
    nats_unescape(&entry->key, subject + stream->prefix_bytes);
    return true;
}

/* The query is in `stream->query`. The library has no call for the next entry that asks the leader.
 */
static bool fetch(Stream *stream, Entry *entry, Failure *failure) {
    entry->revision = entry->key.size = entry->value.size = 0;
    if (!is_reachable(stream, failure)) return false;
    NatsName api;
    snprintf(api.text, sizeof api.text, "$JS.API.STREAM.MSG.GET.%s", buffer_text(&stream->name));
    natsMsg *answer;
    natsStatus status =
        natsConnection_RequestString(&answer, stream->nats->connection, api.text,
                                     buffer_text(&stream->query), REQUEST_TIMEOUT_MS);
    if (status) return fail_request(stream, status, failure);
    json_t *reply =
        json_loadb(natsMsg_GetData(answer), (size_t)natsMsg_GetDataLength(answer), 0, NULL);
    bool ok = read_reply(stream, reply, entry, failure);
    json_decref(reply);
    natsMsg_Destroy(answer);
    return ok;
}

bool stream_get(Stream *stream, const char *key, Entry *entry, Failure *failure) {
    stream->query.size = 0;
    buffer_printf(&stream->query, "{\"last_by_subj\":\"%s\"}", subject_of(stream, key));
    return fetch(stream, entry, failure);
}

bool stream_next(Stream *stream, const char *key, uint64_t after, Entry *entry, Failure *failure) {
    stream->query.size = 0;
    buffer_printf(&stream->query, "{\"seq\":%" PRIu64 ",\"next_by_subj\":\"%s\"}", after + 1,
                  key ? subject_of(stream, key) : EVERY_SUBJECT);
    return fetch(stream, entry, failure);
}

static natsStatus start_replay(Stream *stream, uint64_t after) {
    jsSubOptions options;
    jsSubOptions_Init(&options);
    options.Stream = buffer_text(&stream->name);
    options.Ordered = true;
    options.Config.DeliverPolicy = js_DeliverByStartSequence;
    options.Config.OptStartSeq = after + 1;
    natsStatus status = js_SubscribeSync(&stream->replay, stream->nats->jetstream, EVERY_SUBJECT,
                                         &(jsOptions){.Wait = REQUEST_TIMEOUT_MS}, &options, NULL);
    /* Flow control bounds what waits. The library's own limit is lower, and would drop entries. */
    return status ? status : natsSubscription_SetPendingLimits(stream->replay, -1, -1);
}

bool stream_replay_next(Stream *stream, uint64_t after, Entry *entry, Failure *failure) {
    entry->revision = entry->key.size = entry->value.size = 0;
    natsMsg *message = NULL;
    jsMsgMetaData *facts = NULL;
    natsStatus status = stream->replay ? NATS_OK : start_replay(stream, after);
    if (status) return fail_request(stream, status, failure);
    if (!natsSubscription_NextMsg(&message, stream->replay, REPLAY_WAIT_MS) &&
        !natsMsg_GetMetaData(&facts, message)) {
        entry->revision = facts->Sequence.Stream;
        nats_unescape(&entry->key, natsMsg_GetSubject(message) + stream->prefix_bytes);
        buffer_append(&entry->value, natsMsg_GetData(message),
                      (size_t)natsMsg_GetDataLength(message));
    }
    if (!facts || !facts->NumPending) {
        natsSubscription_Destroy(stream->replay);
        stream->replay = NULL;
    }
    jsMsgMetaData_Destroy(facts);
    natsMsg_Destroy(message);
    return true;
}

static Outcome conflict(const char *key, Failure *failure) {
    failure_set(failure, "NATS: others keep changing '%s'", key);
    return OUTCOME_CONFLICT;
}

static bool is_lack_of_room(jsErrCode code) {
    return code == JSAccountResourcesExceededErr || code == JSInsufficientResourcesErr ||
           code == JSStorageResourcesExceededErr || code == JSStreamStoreFailedErr;
}

/* With replicas, nats-server 2.9.10 checks a revision before a put is replicated and not after, so
 * two that are under way at once both pass. It does drop the second of two messages with one id, so
 * the revision is also the id. A put to an unused key is checked properly. */
Outcome stream_put(Stream *stream, const char *key, Bytes value, uint64_t *revision,
                   Failure *failure) {
    stream->is_full = false;
    if (!is_reachable(stream, failure)) return OUTCOME_UNKNOWN;
    uint64_t replaced = *revision == REVISION_ANY ? 0 : *revision;
    char id[sizeof "18446744073709551615"];
    snprintf(id, sizeof id, "%" PRIu64, replaced);
    jsPubOptions options = {.MaxWait = REQUEST_TIMEOUT_MS,
                            .MsgId = replaced ? id : NULL,
                            .ExpectLastSubjectSeq = replaced,
                            .ExpectNoMessage = !*revision};
    jsPubAck *ack = NULL;
    jsErrCode code = 0;
    natsStatus status = js_Publish(&ack, stream->nats->jetstream, subject_of(stream, key),
                                   value.data, (int)value.size, &options, &code);
    bool is_stored = !status && !ack->Duplicate;
    if (is_stored) *revision = ack->Sequence;
    jsPubAck_Destroy(ack);
    if (is_stored) return OUTCOME_DONE;
    if (!status || code == JSStreamWrongLastSequenceErr) return conflict(key, failure);
    if (nats_is_contention(code)) {
        nats_Sleep(CONTENTION_WAIT_MS);
        return conflict(key, failure);
    }
    stream->is_full = is_lack_of_room(code);
    fail_request(stream, status, failure);
    return OUTCOME_UNKNOWN;
}

/* NATS refuses a put to an unused key only after replicating it, so that one is checked first. */
Outcome stream_contend(Stream *stream, const char *key, Bytes value, uint64_t *revision,
                       Failure *failure) {
    if (!is_reachable(stream, failure)) return OUTCOME_UNKNOWN;
    uint64_t lock = put_lock_acquire(stream->nats, key);
    Entry found = {0};
    Outcome outcome = OUTCOME_UNKNOWN;
    if (*revision || !stream->nats->has_put_lock || stream_get(stream, key, &found, failure))
        outcome = found.revision ? conflict(key, failure)
                                 : stream_put(stream, key, value, revision, failure);
    put_lock_release(stream->nats, lock);
    entry_free(&found);
    return outcome;
}

bool stream_erase(Stream *stream, uint64_t revision) {
    Failure failure;
    jsErrCode code = 0;
    if (!is_reachable(stream, &failure)) return false;
    natsStatus status = js_DeleteMsg(stream->nats->jetstream, buffer_text(&stream->name), revision,
                                     &(jsOptions){.Wait = REQUEST_TIMEOUT_MS}, &code);
    return !status || (code && code != JSClusterNotAvailErr) ||
           fail_request(stream, status, &failure);
}
