/* FreshetAnswer: how a call went. A script awaits its signal. */
#pragma once

#include "class.h"

typedef struct Answer {
    Instance instance;
    bool ok;
    Variant value, code, text;
} Answer;

extern const Class answer_class;

Variant answer_signal(const Answer *answer);
void answer_succeed(Answer *answer, FreshetValue value);
void answer_fail(Answer *answer, const char *code, const char *text);
void answer_deliver(const Answer *answer);
