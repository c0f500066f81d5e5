#include "server/sessions/sessions.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"

#include <string.h>

static void add_input(const Connection *connection, FreshetValue input) {
    inbox_add(&connection->sessions->sim->inbox,
              (InboxEntry){INBOX_INPUT, connection->player->id, .input = input});
}

void commands_on_input(Connection *connection, Items items) {
    Sessions *sessions = connection->sessions;
    const Player *player = connection_playing(connection);
    InputState *input = &connection->input;
    Micros expires_at = sessions->clocks->now + INPUT_LIFETIME;
    uint32_t number = take_u32(&items), commands_before = take_u32(&items);
    if (!player || items.failed || number < input->number) return;
    if (number == input->number) {
        if (input->expires_at != NEVER) input->expires_at = expires_at;
        return;
    }

    /* Even an input that is not applied is echoed, or the client would repeat it for ever. */
    input->number = number;
    input->expired = false;
    input->applied_at = sessions->sim->universe.tick;
    Failure failure;
    FreshetValue value;
    if (!value_conform(&sessions->sim->schema->game.input, take_value(&items),
                       &sessions->decoder.arena, &value, &failure)) {
        connection_send_error(connection, failure.text);
        return;
    }
    if ((int32_t)(player->commands - commands_before) > 0) return;
    input->commands_before = commands_before;
    input->expires_at = value_is_zero(value) ? NEVER : expires_at;
    add_input(connection, value);
}

static bool read_command(Sessions *sessions, Items items, Command *command, Failure *failure) {
    const Simulation *sim = sessions->sim;
    FreshetValue op = take_value(&items);
    if (op.type == FRESHET_NONE) return true;
    const FreshetField *field = schema_command(sim->schema, op);
    if (!field && op.type != FRESHET_STRING)
        return fail(failure, "malformed command: the op is neither a name nor a command's index");
    if (!field) return fail(failure, "unknown command '%s'", op.as.string);
    command->handler = &sim->game->commands[field - sim->schema->game.commands];
    FreshetValue args = take_value(&items);
    command->is_call = value_equal(take_value(&items), freshet_bool(true));
    return value_conform(field, args, &sessions->decoder.arena, &command->args, failure);
}

void commands_on_command(Connection *connection, Items items, const char *problem) {
    Sessions *sessions = connection->sessions;
    const Player *player = connection_playing(connection);
    if (!player) {
        connection_send_error(connection, "Log in before sending commands");
        return;
    }
    Command command = {.sight = connection->has_sight ? &connection->sight : NULL};
    connection->has_sight = false;
    Failure failure;
    if (!problem && !read_command(sessions, items, &command, &failure)) problem = failure.text;
    if (problem) command.problem = arena_copy(&sessions->decoder.arena, problem, strlen(problem));
    inbox_add(&sessions->sim->inbox, (InboxEntry){INBOX_COMMAND, player->id, .command = command});

    /* An input that has overtaken this command was given after it, so it is applied again. */
    const InputState *input = &connection->input;
    if (input->expires_at != NEVER && (int32_t)(input->commands_before - player->commands) > 0)
        add_input(connection, player->input);
}
