#include "answer.h"

#include "values.h"

Variant answer_signal(const Answer *answer) {
    return construct(TYPE(SIGNAL), ARGS(from_instance(answer), from_name("arrived")));
}

void answer_succeed(Answer *answer, FreshetValue value) {
    answer->ok = true;
    keep(&answer->value, from_value(value));
}

void answer_fail(Answer *answer, const char *code, const char *text) {
    keep(&answer->code, from_text(code));
    keep(&answer->text, from_text(text));
}

void answer_deliver(const Answer *answer) {
    emit(answer, "arrived", ARGS(from_instance(answer)));
}

static const Property properties[] = {{{"ok", TYPE(BOOL)}, MEMBER(Answer, ok)},
                                      {{"value", TYPE(NIL)}, MEMBER(Answer, value)},
                                      {{"code", TYPE(STRING)}, MEMBER(Answer, code)},
                                      {{"text", TYPE(STRING)}, MEMBER(Answer, text)},
                                      {{0}}};

const Class answer_class = {
    "FreshetAnswer", "RefCounted", sizeof(Answer), properties,
    .signals = (const Signal[]){{"arrived", {{"answer", TYPE(OBJECT), "FreshetAnswer"}}}, {0}}};
