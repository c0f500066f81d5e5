#include "native-client/session/calls.h"

#include "native-client/session/session.h"
#include "protocol/values/conform.h"

#include <stdio.h>
#include <string.h>

/* The server gives up after half of this, so only a link that is down or choked gets here. */
#define CALL_TIMEOUT SECONDS(60)

void calls_add(Session *session, uint64_t id, uint32_t number, const char *op, Micros now) {
    PendingCall call = {id, number, now + CALL_TIMEOUT};
    snprintf(call.op, sizeof call.op, "%s", op);
    ARRAY_PUSH(session->calls, call);
}

static PendingCall *find(const PendingCalls *calls, uint32_t number) {
    for (size_t i = 0; i < calls->count; i++)
        if (calls->items[i].number == number) return &calls->items[i];
    return NULL;
}

static FreshetEvent *end(Session *session, PendingCall *call, FreshetEventType type,
                         const char *name, const char *text) {
    PendingCalls *calls = &session->calls;
    session_emit(session, type, name, text);
    FreshetEvent *event = &session->events.items[session->events.count - 1];
    event->call = call->id;
    memmove(call, call + 1, (size_t)(calls->items + --calls->count - call) * sizeof *call);
    return event;
}

bool calls_on_answer(Session *session, Items *items, Failure *failure) {
    uint32_t tick = take_u32(items);
    PendingCall *call = find(&session->calls, take_u32(items));
    session->events_received++;
    if (!call || items->failed) return true;
    const FreshetField *command = field_named(session->schema->game.commands, call->op);
    FreshetValue value = freshet_none();
    if (command && command->answer &&
        !value_conform(command->answer, take_value(items), &session->event_arena, &value, failure))
        return false;
    FreshetEvent *event = end(session, call, FRESHET_EVENT_ANSWER, call->op, NULL);
    event->tick = tick;
    event->value = value;
    return true;
}

bool calls_fail_one(Session *session, uint32_t number, const char *code, const char *text) {
    PendingCall *call = find(&session->calls, number);
    if (call) end(session, call, FRESHET_EVENT_ERROR, code, text);
    return call;
}

void calls_fail_through(Session *session, uint32_t number, const char *code, const char *text) {
    while (session->calls.count && (int32_t)(session->calls.items->number - number) <= 0)
        end(session, session->calls.items, FRESHET_EVENT_ERROR, code, text);
}

void calls_fail_all(Session *session, const char *code, const char *text) {
    while (session->calls.count)
        end(session, session->calls.items, FRESHET_EVENT_ERROR, code, text);
}

void calls_expire(Session *session, Micros now) {
    while (session->calls.count && now >= session->calls.items->deadline)
        end(session, session->calls.items, FRESHET_EVENT_ERROR, CODE_TIMEOUT,
            "No answer came in time");
}

void calls_renumber(Session *session, uint32_t difference) {
    for (size_t i = 0; i < session->calls.count; i++) session->calls.items[i].number += difference;
}
