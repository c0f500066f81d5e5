#include "native-client/session/carry.h"

#include "native-client/session/clamp.h"
#include "protocol/bounds.h"
#include "protocol/message.h"
#include "protocol/sync/input.h"
#include "protocol/values/value.h"

static Bytes with_names(Bytes command, const Schema *schema, Decoder *decoder, Buffer *out) {
    Message message;
    if (!message_decode(decoder, command, &message, &(Failure){0})) return command;
    const char *op = take_string(&message.items);
    const FreshetField *field = field_named(schema->game.commands, op);
    FreshetValue args = take_value(&message.items);
    if (!field || !value_conform(field, args, &decoder->arena, &args, &(Failure){0}))
        return command;
    size_t count = message.items.left ? 3 : 2; /* A call has its mark. */
    FreshetValue items[] = {freshet_string(op), args, take_value(&message.items)};
    return message_encode(out, MESSAGE_COMMAND, freshet_list(items, count), STRUCTS_AS_MAPS);
}

void carry_commands(Queue *commands, const Schema *from) {
    Queue carried = {0};
    Decoder decoder = {0};
    Buffer scratch = {0};
    while (commands->count)
        queue_push(&carried, with_names(queue_pop(commands), from, &decoder, &scratch));
    queue_free(commands);
    *commands = carried;
    decoder_free(&decoder);
    buffer_free(&scratch);
}

void carry_input(FreshetValue *input, const Schema *to) {
    Arena arena = {0};
    FreshetValue carried;
    if (value_conform_clamped(&to->game.input, *input, &arena, &carried, &(Failure){0}) &&
        input_size_bytes(&to->game.input, carried) <= INPUT_BYTES_MAX)
        value_assign(input, carried);
    else
        value_release(input);
    arena_free(&arena);
}
