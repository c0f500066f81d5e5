#include "server/store/turnstile.h"

#define PASS_LIFETIME SECONDS(1) /* For one whose holder dies. */
#define PAUSE_AFTER_SILENCE SECONDS(5)

enum {
    CREATE_TIMEOUT_MS = 2000,
    REQUEST_TIMEOUT_MS = 500,
    RETRY_WAIT_MS = 2
};

static const char *name_of(const Nats *nats, Buffer *name) {
    buffer_printf(name, "freshet-%s-turnstile", nats->game);
    return buffer_text(name);
}

void turnstile_open(Nats *nats) {
    if (nats->has_turnstile) return;
    Buffer name = {0}, subject = {0};
    buffer_printf(&subject, "freshet.%s.turnstile.*", nats->game);
    jsStreamConfig config;
    jsStreamConfig_Init(&config);
    config.Name = name_of(nats, &name);
    config.Subjects = (const char *[]){buffer_text(&subject)};
    config.SubjectsLen = 1;
    config.Storage = js_MemoryStorage;
    config.MaxAge = PASS_LIFETIME * 1000;
    js_AddStream(NULL, nats->jetstream, &config, &(jsOptions){.Wait = CREATE_TIMEOUT_MS}, NULL);
    nats->has_turnstile = true;
    buffer_free(&name);
    buffer_free(&subject);
}

uint64_t turnstile_enter(Nats *nats, const char *key) {
    if (!nats->has_turnstile || clock_now() < nats->turnstile_retry_at) return 0;
    Buffer subject = {0};
    buffer_printf(&subject, "freshet.%s.turnstile.", nats->game);
    nats_escape(&subject, key);
    jsPubAck *ack = NULL;
    for (Micros deadline = clock_now() + PASS_LIFETIME;; nats_Sleep(RETRY_WAIT_MS)) {
        jsErrCode code = 0;
        natsStatus status = js_Publish(
            &ack, nats->jetstream, buffer_text(&subject), NULL, 0,
            &(jsPubOptions){.MaxWait = REQUEST_TIMEOUT_MS, .ExpectNoMessage = true}, &code);
        if (status == NATS_TIMEOUT) nats->turnstile_retry_at = clock_now() + PAUSE_AFTER_SILENCE;
        if (code != JSStreamWrongLastSequenceErr || clock_now() > deadline) break;
    }
    uint64_t pass = ack ? ack->Sequence : 0;
    jsPubAck_Destroy(ack);
    buffer_free(&subject);
    return pass;
}

void turnstile_leave(Nats *nats, uint64_t pass) {
    if (!pass) return;
    Buffer name = {0};
    js_DeleteMsg(nats->jetstream, name_of(nats, &name), pass,
                 &(jsOptions){.Wait = REQUEST_TIMEOUT_MS}, NULL);
    buffer_free(&name);
}
