/* Lets contenders for one key put one after the other, so that the loser is refused before its put
 * is replicated. In nats-server 2.9.10, a put that is refused later makes a node that then crashes
 * replay the wrong part of its log, and its copy of the stream differs from then on.
 *
 * It is a lock in one node's memory, and only makes such puts rare. Without it they still fail. */
#include "server/store/nats/nats.h"

#include <stdio.h>

#define LOCK_LIFETIME SECONDS(1) /* A holder that dies never releases it. */
#define PAUSE_AFTER_SILENCE SECONDS(5)

enum {
    CREATE_TIMEOUT_MS = 2000,
    REQUEST_TIMEOUT_MS = 500,
    RETRY_WAIT_MS = 2
};

/* Running clusters already have the stream under this name. */
static NatsName name_of(const Nats *nats) {
    NatsName name;
    snprintf(name.text, sizeof name.text, "freshet-%s-turnstile", nats->game);
    return name;
}

/* An account may have no memory for streams, and then a disk has to do. */
static natsStatus create(Nats *nats, jsErrCode *code) {
    NatsName name = name_of(nats), subject = nats_subject(nats, "turnstile.", "*");
    jsOptions request = {.Wait = CREATE_TIMEOUT_MS};
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = name.text;
    config.Subjects = (const char *[]){subject.text};
    config.SubjectsLen = 1;
    config.Storage = js_MemoryStorage;
    config.MaxAge = LOCK_LIFETIME * 1000;
    natsStatus status = js_AddStream(NULL, nats->jetstream, &config, &request, code);
    config.Storage = js_FileStorage;
    if (*code && *code != JSStreamNameExistErr)
        status = js_AddStream(NULL, nats->jetstream, &config, &request, code);
    return status && *code == JSStreamNameExistErr ? NATS_OK : status;
}

/* Its one node may be away, and then nobody answers. That must not keep a zone from starting. */
natsStatus put_lock_open(Nats *nats) {
    if (nats->has_put_lock) return NATS_OK;
    jsErrCode code = 0;
    natsStatus status = create(nats, &code);
    nats->has_put_lock = !status || status == NATS_TIMEOUT || code == JSStreamOfflineErr;
    return nats->has_put_lock ? NATS_OK : status;
}

uint64_t put_lock_acquire(Nats *nats, const char *key) {
    if (!nats->has_put_lock || clock_now() < nats->put_lock_retry_at) return 0;
    Buffer subject = {0};
    buffer_printf(&subject, "freshet.%s.turnstile.", nats->game);
    nats_escape(&subject, key);
    jsPubAck *ack = NULL;
    for (Micros deadline = clock_now() + LOCK_LIFETIME;; nats_Sleep(RETRY_WAIT_MS)) {
        jsErrCode code = 0;
        natsStatus status = js_Publish(
            &ack, nats->jetstream, buffer_text(&subject), NULL, 0,
            &(jsPubOptions){.MaxWait = REQUEST_TIMEOUT_MS, .ExpectNoMessage = true}, &code);
        /* It may never have been created. */
        if (status == NATS_NO_RESPONDERS) create(nats, &(jsErrCode){0});
        if (status == NATS_TIMEOUT || status == NATS_NO_RESPONDERS)
            nats->put_lock_retry_at = clock_now() + PAUSE_AFTER_SILENCE;
        if (!nats_is_contention(code) || clock_now() > deadline) break;
    }
    uint64_t lock = ack ? ack->Sequence : 0;
    jsPubAck_Destroy(ack);
    buffer_free(&subject);
    return lock;
}

void put_lock_release(Nats *nats, uint64_t lock) {
    jsOptions request = {.Wait = REQUEST_TIMEOUT_MS};
    if (lock) js_DeleteMsg(nats->jetstream, name_of(nats).text, lock, &request, NULL);
}
