#include "server/game/calls.h"

#define CALL(sim, function, ...)                                                                   \
    ((function) ? (callback_begin(sim), (function)(__VA_ARGS__), callback_end(sim)) : (void)0)

void call_on_start(Simulation *sim) {
    CALL(sim, sim->game->on_start, sim);
}

void call_on_stop(Simulation *sim) {
    CALL(sim, sim->game->on_stop, sim);
}

void call_on_tick(Simulation *sim, const World *world) {
    sim->callback.transaction.is_routine = sim->game->on_tick != NULL;
    CALL(sim, sim->game->on_tick, world_handle(sim, world));
}

void call_on_world_end(Simulation *sim, const World *world) {
    CALL(sim, sim->game->on_world_end, world_handle(sim, world));
}

void call_on_drain(Simulation *sim, double seconds) {
    CALL(sim, sim->game->on_drain, sim, seconds);
}

void call_on_match(Simulation *sim, const World *world, const FreshetMatch *match) {
    CALL(sim, sim->game->on_match, world_handle(sim, world), match);
}

void call_on_queue_refused(Simulation *sim, const Player *player, const char *reason) {
    CALL(sim, sim->game->on_queue_refused, player_handle(sim, player), reason);
}

void call_on_connection(Simulation *sim, const Player *player) {
    CALL(sim, sim->game->on_connection, player_handle(sim, player), !player->is_away);
}

void call_on_arrive(Simulation *sim, const Entity *entity) {
    CALL(sim, sim->game->on_arrive, entity_handle(sim, entity));
}

void call_on_message(Simulation *sim, const FreshetMessage *message) {
    CALL(sim, sim->game->on_message, sim, message);
}

void call_with_player(Simulation *sim, void (*callback)(FreshetPlayer player), Player *player) {
    CALL(sim, callback, player_handle(sim, player));
}

void call_on_input(Simulation *sim, Player *player, FreshetValue input) {
    CALL(sim, sim->game->on_input, player_handle(sim, player), input);
}

static bool open_command(Simulation *sim, const Player *player, const Command *command,
                         CommandRef *ref) {
    if (command->request) {
        *ref = (CommandRef){player ? player->id : 0, .call = command->request, .is_request = true};
        return true;
    }
    *ref = (CommandRef){player->id, player->commands, player->outbox.restarts};
    const FreshetField *type =
        sim->schema->game.commands[command->handler - sim->game->commands].answer;
    return !(type || command->is_call) || command_open_call(sim, ref, type, true);
}

void call_command(Simulation *sim, const Player *player, const Command *command) {
    CommandRef ref;
    if (!open_command(sim, player, command, &ref)) return;
    sim->callback.command = ref;
    sim->callback.sight = command->sight;
    callback_begin(sim);
    command->handler->run(player_handle(sim, player), command->args);
    command_release(sim, ref);
    callback_end(sim);
    sim->callback.sight = NULL;
}

void call_timer(Simulation *sim, const DueTimer *timer) {
    sim->callback.transaction.is_routine = timer->options.every_seconds > 0;
    CALL(sim, timer->options.run, timer->world, &timer->options);
}

void call_post(Simulation *sim, Post post) {
    CALL(sim, post.run, sim, post.data);
}

void call_answer(Simulation *sim, const Answer *answer) {
    sim->callback.command = answer->command;
    callback_begin(sim);
    answer->callback->run(sim, answer->contents);
    command_release(sim, answer->command);
    callback_end(sim);
}

/* It may change nothing, so one scope serves all the questions. */
size_t call_can_see(void *context, uint64_t player, uint64_t *entities, size_t count) {
    Simulation *sim = context;
    bool was_read_only = sim->callback.is_read_only;
    sim->callback.is_read_only = true;
    callback_begin(sim);
    size_t hidden_count = 0;
    for (size_t i = 0; i < count; i++)
        if (!sim->game->can_see((FreshetPlayer){sim, player}, (FreshetEntity){sim, entities[i]}))
            entities[hidden_count++] = entities[i];
    callback_end(sim);
    sim->callback.is_read_only = was_read_only;
    return hidden_count;
}
