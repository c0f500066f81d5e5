#include "server/sessions/sessions.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"

#include <string.h>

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
    session_input_after_command(player->session);
}
