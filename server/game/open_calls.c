#include "server/game/open_calls.h"

#include "protocol/values/value.h"
#include "server/game/simulation.h"

#include <string.h>

const FreshetField NO_ANSWER = {.name = "answer"};

uint64_t call_open(Simulation *sim, Call *call) {
    OpenCalls *calls = &sim->open_calls;
    call->id = handles_add(&calls->ids, call);
    if (!call->id) return 0;
    call->holds = 1;
    call->deadline = sim->universe.tick + (Stamp)CALL_LIFETIME_SECONDS * simulation_tick_rate(sim);
    call->older = calls->newest;
    *(calls->newest ? &calls->newest->newer : &calls->oldest) = call;
    calls->newest = call;
    return call->id;
}

Call *call_with_id(const Simulation *sim, uint64_t id) {
    return handles_find(&sim->open_calls.ids, id);
}

static void end(Simulation *sim, Call *call, const CallOutcome *outcome) {
    OpenCalls *calls = &sim->open_calls;
    *(call->older ? &call->older->newer : &calls->oldest) = call->newer;
    *(call->newer ? &call->newer->older : &calls->newest) = call->older;
    handles_remove(&calls->ids, call->id);
    call->finish(sim, call, outcome);
}

void call_fail(Simulation *sim, Call *call, const char *code, const char *text) {
    end(sim, call, &(CallOutcome){code, text});
}

void call_give_answer(Simulation *sim, Call *call, FreshetValue value) {
    if (!sim->callback.depth) {
        end(sim, call, &(CallOutcome){.value = value});
        return;
    }
    call->is_answered = true;
    call->answer = value_copy(&sim->callback.arena, value);
    ARRAY_PUSH(sim->open_calls.answered, call->id);
}

/* Silence after a refused change is no outcome: a request would be taken for done, and be lost. */
static CallOutcome outcome_of(const Call *call, const char *undone) {
    if (undone) return (CallOutcome){CODE_UNDONE, undone};
    if (call->is_answered) return (CallOutcome){.value = call->answer};
    if (call->was_undone) return (CallOutcome){CODE_UNDONE, "A change to saved data was refused"};
    if (call->type->type == FRESHET_NONE) return (CallOutcome){0};
    return (CallOutcome){CODE_UNANSWERED, "The game gave no answer"};
}

void open_calls_deliver(Simulation *sim, const char *undone) {
    Ids *answered = &sim->open_calls.answered;
    for (size_t i = 0; i < answered->count; i++) {
        Call *call = call_with_id(sim, answered->items[i]);
        if (!call) continue;
        CallOutcome outcome = outcome_of(call, undone);
        end(sim, call, &outcome);
    }
    answered->count = 0;
}

void open_calls_expire(Simulation *sim) {
    for (Call *call; (call = sim->open_calls.oldest) && call->deadline <= sim->universe.tick;)
        call_fail(sim, call, CODE_TIMEOUT, "The game did not answer in time");
}

void open_calls_end_all(Simulation *sim) {
    while (sim->open_calls.oldest)
        call_fail(sim, sim->open_calls.oldest, CODE_STOPPING, "The server is stopping");
}

void open_calls_free(OpenCalls *calls) {
    handles_free(&calls->ids);
    free(calls->answered.items);
}

/* ---- A player's commands as calls ---- */

typedef struct CommandCall {
    Call call;
    Player *player;
    CommandRef command;
    bool tells_answer;
} CommandCall;

/* The cause of an undoing names the game's keys and fields, so only the log has it. */
static void tell_player(Simulation *sim, const CommandCall *own, const CallOutcome *outcome) {
    Player *player = own->player;
    uint32_t number = own->command.number;
    outbox_note_call_end(&player->outbox, number);
    if (outcome->code) {
        bool is_undone = !strcmp(outcome->code, CODE_UNDONE);
        player_reject(sim, player, number,
                      is_undone ? "The changes could not be made" : outcome->text, outcome->code);
    } else if (own->tells_answer) {
        Stamp tick = sim->universe.tick;
        outbox_add_waiting(&player->outbox,
                           MESSAGE(&sim->scratch, MESSAGE_ANSWER, freshet_int((Tick)tick),
                                   freshet_int(number), outcome->value),
                           tick);
        sim->listener->on_outbox_filled(player);
    }
}

/* A client that has started afresh gives the same numbers to other commands. */
static void finish_command(Simulation *sim, Call *call, const CallOutcome *outcome) {
    CommandCall *own = (CommandCall *)call;
    Player *player = own->player;
    ids_remove(&player->calls, call->id);
    bool is_awaited = own->command.restarts == player->outbox.restarts;
    if (is_awaited && (player->state == PLAYER_PLAYING || !outcome->code))
        tell_player(sim, own, outcome);
    free(own);
}

bool command_open_call(Simulation *sim, CommandRef *command, const FreshetField *type,
                       bool tells_answer) {
    Player *player = player_with_id(sim, command->player);
    CommandCall *own = NEW(CommandCall);
    *own =
        (CommandCall){{finish_command, type ? type : &NO_ANSWER}, player, *command, tells_answer};
    command->call = player->calls.count < CALLS_PER_PLAYER_MAX ? call_open(sim, &own->call) : 0;
    if (command->call) {
        ARRAY_PUSH(player->calls, command->call);
        return true;
    }
    free(own);
    outbox_note_call_end(&player->outbox, command->number);
    player_reject(sim, player, command->number, "Too many calls wait for their answers",
                  CODE_LIMIT);
    return false;
}

CommandRef command_hold(Simulation *sim) {
    Call *call = call_with_id(sim, sim->callback.command.call);
    if (call) call->holds++;
    return sim->callback.command;
}

void command_release(Simulation *sim, CommandRef command) {
    Call *call = call_with_id(sim, command.call);
    if (call && !--call->holds && !call->is_answered)
        ARRAY_PUSH(sim->open_calls.answered, call->id);
}

void command_on_change(Simulation *sim, bool is_undone) {
    Call *call = call_with_id(sim, sim->callback.command.call);
    if (!call) return;
    call->was_undone = is_undone;
    if (!is_undone && call->on_change) call->on_change(sim, call);
}

/* A command that was merely sent becomes a call, so that it can still be rejected by its number. */
uint64_t command_defer(Simulation *sim) {
    CommandRef *command = &sim->callback.command;
    if (!command->call && !command_open_call(sim, command, NULL, false)) return 0;
    return call_with_id(sim, command->call) ? command_hold(sim).call : 0;
}

void commands_end_calls(Simulation *sim, Player *player) {
    while (player->calls.count) {
        Call *call = call_with_id(sim, player->calls.items[0]);
        bool stands = call->is_answered && !sim->callback.transaction.refusals;
        end(sim, call, &(CallOutcome){stands ? NULL : CODE_LEFT, "Left", call->answer});
    }
}
