/* Any call into the game may end the player, so nothing here touches a player after one without
 * looking it up again through the connection. */
#include "server/app/host.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"

enum {
    EARLY_COMMAND_BYTES_MAX = 64 << 10
};

static void tell_game_of_input(Host *host, Player *player) {
    if (host->game->on_input)
        CALL_GAME(host, host->game->on_input(player_handle(host, player), player->input));
}

void commands_release_input(Host *host, Player *player) {
    if (value_is_zero(player->input)) return;
    arena_clear(&host->call_arena);
    callback_retire_value(host, &player->input);
    value_assign(&player->input, value_zero(&host->schema->game.input, &host->call_arena));
    tell_game_of_input(host, player);
}

void commands_on_input(Connection *connection, Items items) {
    Host *host = connection->host;
    Player *player = connection->player;
    InputState *input = &connection->input;
    uint32_t number = take_u32(&items), commands_before = take_u32(&items);
    if (!player || player->state != PLAYER_PLAYING || items.failed || number < input->number)
        return;
    if (number == input->number) {
        if (input->expires_at != NEVER) input->expires_at = host->now + INPUT_LIFETIME;
        return;
    }

    /* Even one that is not applied is echoed, or the client would repeat it for ever. */
    input->number = number;
    input->expired = false;
    input->applied_at = host->universe.tick;
    Failure failure;
    FreshetValue value;
    if (!value_conform(&host->schema->game.input, take_value(&items), &host->decoder.arena, &value,
                       &failure)) {
        connection_send_error(connection, failure.text);
        return;
    }
    if ((int32_t)(player->commands - commands_before) > 0) return;
    input->commands_before = commands_before;
    input->expires_at = value_is_zero(value) ? NEVER : host->now + INPUT_LIFETIME;
    value_assign(&player->input, value);
    tell_game_of_input(host, player);
}

static bool run(Connection *connection, Items *items, Failure *failure) {
    Host *host = connection->host;
    const FreshetField *commands = host->schema->game.commands;
    FreshetValue op = take_value(items), args;
    if (op.type == FRESHET_NONE) return true;
    const FreshetField *command = schema_command(host->schema, op);
    if (!command && op.type != FRESHET_STRING)
        return fail(failure, "malformed command: the op is neither a name nor a command's index");
    if (!command) return fail(failure, "unknown command '%s'", op.as.string);
    if (!value_conform(command, take_value(items), &host->decoder.arena, &args, failure))
        return false;
    Player *player = connection->player;
    host->callback.command = (CommandRef){player->id, player->commands, player->outbox.restarts};
    CALL_GAME(host,
              host->game->commands[command - commands].run(player_handle(host, player), args));
    return true;
}

/* Whether a login has to wait for the store is no concern of the client's. Each is kept as a list
 * of its problem or none, its op and its arguments. */
static void keep_for_later(Connection *connection, Items items, const char *problem) {
    Queue *early = &connection->early_commands;
    FreshetValue parts[3] = {problem ? freshet_string(problem) : freshet_none()};
    for (size_t i = 1; !problem && i < COUNT_OF(parts); i++) parts[i] = take_value(&items);
    Buffer packed = {0};
    value_pack(&packed, freshet_list(parts, COUNT_OF(parts)), STRUCTS_AS_STORED);
    if (queue_size_bytes(early) + packed.size <= EARLY_COMMAND_BYTES_MAX)
        queue_push(early, buffer_bytes(&packed));
    else
        connection_close(connection, CODE_LIMIT, "Too many commands before the welcome");
    buffer_free(&packed);
}

void commands_run_early(Connection *connection) {
    Queue *early = &connection->early_commands;
    while (connection->peer && early->count) {
        FreshetValue parts = freshet_none();
        value_unpack(&connection->host->decoder, queue_pop(early), &parts, &(Failure){0});
        Message message = {MESSAGE_COMMAND, items_of(parts)};
        FreshetValue problem = take_value(&message.items);
        commands_on_command(connection, &message, problem.length ? problem.as.string : NULL);
    }
    queue_free(early);
}

void commands_on_command(Connection *connection, Message *message, const char *problem) {
    if (connection->pending_login) {
        keep_for_later(connection, message->items, problem);
        return;
    }
    if (!connection->player || connection->player->state != PLAYER_PLAYING) {
        connection_send_error(connection, "Log in before sending commands");
        return;
    }
    connection->host->tally.commands++;
    uint32_t number = ++connection->player->commands;
    Failure failure;
    if (!problem && !run(connection, &message->items, &failure)) problem = failure.text;
    connection->has_sight = false;
    if (problem) player_reject(connection->host, connection->player, number, problem);

    /* The input overtook this command, which had to be sent again. The later one must win. */
    const InputState *input = &connection->input;
    if (connection->player && input->expires_at != NEVER &&
        (int32_t)(input->commands_before - number) >= 0)
        tell_game_of_input(connection->host, connection->player);
}
