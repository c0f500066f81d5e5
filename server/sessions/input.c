/* A client's input messages: which changes are new, when they are due, and when input expires. */
#include "server/sessions/sessions.h"

#include "protocol/sync/input.h"
#include "protocol/values/conform.h"
#include "protocol/values/value.h"

enum {
    INPUTS_WAITING_MAX = 256
};

static void add_to_inbox(const PlayerSession *session, QueuedInput change) {
    inbox_add(&session->sessions->sim->inbox,
              (InboxEntry){INBOX_INPUT, session->player->id, .input = change});
}

static Stamp current_tick(const PlayerSession *session) {
    return session->sessions->sim->universe.tick;
}

/* A stamp only ever delays a change, so none can gain its sender a step. One that makes no sense
 * is ignored. */
static Stamp settle_due_tick(Connection *connection, const InputMessage *message, Tick stamp) {
    const Simulation *sim = connection->sessions->sim;
    Stamp tick = sim->universe.tick;
    int32_t early_ticks = ticks_since(stamp, (Tick)tick);
    int32_t ticks_max = INPUT_SECONDS_MAX * (int32_t)sim->schema->game.tick_rate;
    if (!message->has_ticks || !sim->game->input_per_tick || early_ticks > ticks_max ||
        early_ticks < -ticks_max)
        return tick;
    replicator_on_input(&connection->replicator, early_ticks);
    return tick + MAX(early_ticks, 0);
}

/* None after an error. */
static FreshetValue conform_plain(Connection *connection, FreshetValue value) {
    Sessions *sessions = connection->sessions;
    Failure failure;
    if (value_conform(&sessions->sim->schema->game.input, value, &sessions->decoder.arena, &value,
                      &failure))
        return value;
    connection_send_error(connection, failure.text);
    return freshet_none();
}

static void receive_change(Connection *connection, const InputMessage *message,
                           const InputChange *change) {
    const Simulation *sim = connection->sessions->sim;
    PlayerSession *session = connection->player->session;
    QueuedInput queued = {change->number, settle_due_tick(connection, message, change->tick),
                          message->is_plain ? conform_plain(connection, message->plain)
                                            : change->value};
    session->input.received = change->number;
    /* A command that was given later has overtaken it. It is echoed all the same, or the client
     * would repeat it for ever. */
    if (!sim->game->input_per_tick &&
        (int32_t)(session->player->commands - change->commands_before) > 0)
        queued.value = freshet_none();
    if (queued.value.type) {
        session->input.commands_before = change->commands_before;
        session->input.is_held = !value_equal(queued.value, sim->zero_input);
    }
    add_to_inbox(session, queued);
}

/* A change for which there is no room is not received, so the client sends it again. */
void session_input_on_message(Connection *connection, Items items) {
    Sessions *sessions = connection->sessions;
    const Player *player = connection_playing(connection);
    InputMessage message;
    if (!player || !input_decode(&sessions->sim->schema->game.input, items,
                                 &sessions->decoder.arena, &message))
        return;
    InputState *input = &player->session->input;
    /* Plain input is numbered afresh on each connection. */
    if (message.is_plain && !connection->sends_plain_input) session_input_restart(player->session);
    connection->sends_plain_input |= message.is_plain;
    if (message.changes[message.count - 1].number < input->received) return;
    input->heard_at = sessions->clocks->now;
    size_t waiting = player->input.waiting.count;
    for (size_t i = 0; i < message.count; i++) {
        if (message.changes[i].number <= input->received) continue;
        if (waiting++ >= INPUTS_WAITING_MAX ||
            !rate_limit_take(&connection->input_limit, sessions->clocks->now))
            break;
        receive_change(connection, &message, &message.changes[i]);
    }
}

/* An input that has overtaken this command was given after it, so it is applied again. */
void session_input_after_command(const PlayerSession *session) {
    const Player *player = session->player;
    const InputState *input = &session->input;
    if (input->is_held && !session->sessions->sim->game->input_per_tick &&
        (int32_t)(input->commands_before - player->commands) > 0)
        add_to_inbox(session,
                     (QueuedInput){input->received, current_tick(session), player->input.newest});
}

void session_input_release(PlayerSession *session) {
    if (!session->input.is_held) return;
    session->input.is_held = false;
    add_to_inbox(session,
                 (QueuedInput){0, current_tick(session), session->sessions->sim->zero_input});
}

void session_input_restart(PlayerSession *session) {
    session_input_release(session);
    session->input = (InputState){0};
    input_forget_numbers(&session->player->input);
}

void session_input_check(PlayerSession *session) {
    if (session->sessions->clocks->now - session->input.heard_at >= INPUT_LIFETIME)
        session_input_release(session);
}
