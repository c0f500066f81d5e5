/* The public calls that answer and reject. */
#include "server/api/handles.h"

#include "protocol/values/conform.h"

enum {
    ANSWER_ENVELOPE_BYTES_MAX = 12
};

static Call *call_of(FreshetCall handle, const char *name) {
    Simulation *sim = handle.server;
    return to_change(sim, sim ? call_with_id(sim, handle.id) : NULL, name);
}

static bool fit(Simulation *sim, const Call *call, FreshetValue *value, Failure *failure) {
    if (!call->type) {
        const char *problem = unstorable_part(*value, 0);
        return !problem || fail(failure, "%s", problem);
    }
    arena_clear(&sim->call_arena);
    if (!value_conform(call->type, *value, &sim->call_arena, value, failure)) return false;
    size_t bytes_max = MESSAGE_BYTES_MAX - ANSWER_ENVELOPE_BYTES_MAX;
    return value_pack(&sim->scratch, *value, STRUCTS_AS_ARRAYS).size <= bytes_max ||
           fail(failure, "over %zu bytes; send a blob", bytes_max);
}

static bool answer(FreshetCall handle, FreshetValue value, const char *name) {
    Simulation *sim = handle.server;
    Call *call = call_of(handle, name);
    Failure failure;
    if (!call) return false;
    if (call->is_answered) {
        report_misuse(sim, name, "the call has its answer already");
        return false;
    }
    if (fit(sim, call, &value, &failure)) {
        call_give_answer(sim, call, value);
        return true;
    }
    report_misuse(sim, name, "%s", failure.text);
    call_fail(sim, call, CODE_UNANSWERED, "The game's answer did not fit its type");
    return false;
}

static bool is_in_request(FreshetPlayer player) {
    return player.server && player.server->callback.command.is_request &&
           player.server->callback.command.player == player.id;
}

static bool is_in_command(FreshetPlayer player, const char *name) {
    if (is_in_request(player)) return true;
    const Player *sender = joined_player(player, name);
    if (!sender) return false;
    if (player.server->callback.command.player == sender->id) return true;
    report_misuse(player.server, name, "no command of '%s' is running", sender->name);
    return false;
}

void freshet_answer(FreshetPlayer player, FreshetValue value) {
    if (!is_in_command(player, __func__)) return;
    uint64_t call = player.server->callback.command.call;
    if (!call && value.type != FRESHET_NONE) MISUSE(player.server, "the command has no `answer`");
    answer((FreshetCall){player.server, call}, value, __func__);
}

FreshetCall freshet_defer(FreshetPlayer player) {
    return (FreshetCall){player.server,
                         is_in_command(player, __func__) ? command_defer(player.server) : 0};
}

bool freshet_answer_call(FreshetCall call, FreshetValue value) {
    return answer(call, value, __func__);
}

void freshet_reject_call(FreshetCall call, const char *reason) {
    Call *rejected = call_of(call, __func__);
    Failure text = reason_text(reason);
    if (rejected) call_fail(call.server, rejected, CODE_REJECTED, text.text);
}

void freshet_reject(FreshetPlayer player, const char *reason) {
    Simulation *sim = player.server;
    if (is_in_request(player)) {
        freshet_reject_call((FreshetCall){sim, sim->callback.command.call}, reason);
        return;
    }
    Player *sender = joined_player(player, __func__);
    if (!sender) return;
    CommandRef command = sim->callback.command;
    bool is_theirs = command.player == sender->id && command.restarts == sender->outbox.restarts;
    Call *call = is_theirs ? call_with_id(sim, command.call) : NULL;
    Failure text = reason_text(reason);
    if (call)
        call_fail(sim, call, CODE_REJECTED, text.text);
    else
        player_reject(sim, sender, is_theirs ? command.number : 0, text.text, NULL);
}
