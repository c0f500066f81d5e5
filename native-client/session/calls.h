/* The calls that wait for their answers, oldest first. Each ends in exactly one event. */
#pragma once

#include "protocol/message.h"
#include "support/memory.h"

typedef struct Session Session;

typedef struct PendingCall {
    uint64_t id;     /* The program's own. */
    uint32_t number; /* Of its command. */
    Micros deadline;
    char op[OP_BYTES_MAX + 1];
} PendingCall;

typedef ARRAY(PendingCall) PendingCalls;

void calls_add(Session *session, uint64_t id, uint32_t number, const char *op, Micros now);

/* False if the answer does not fit the schema. */
bool calls_on_answer(Session *session, Items *items, Failure *failure);

/* False if that command is not a call that waits. */
bool calls_fail_one(Session *session, uint32_t number, const char *code, const char *text);
void calls_fail_through(Session *session, uint32_t number, const char *code, const char *text);
void calls_fail_all(Session *session, const char *code, const char *text);
void calls_expire(Session *session, Micros now);

/* The next zone counts the same commands from another number. */
void calls_renumber(Session *session, uint32_t difference);
