/* Everything that a session says to the server. */
#include "native-client/session/session.h"

#include "native-client/session/clamp.h"
#include "protocol/values/json.h"
#include "protocol/values/text.h"
#include "protocol/values/value.h"

/* Half of what a peer queues, so that a resume can always send all of them again. */
enum {
    UNCONFIRMED_BYTES_MAX = 512 * 1024
};

#define refuse(session, result, ...) (failure_set(&(session)->error, __VA_ARGS__), result)

static bool read_join_args(Session *session, const char *json, FreshetValue *args) {
    arena_clear(&session->call_arena);
    return json_read(text_bytes(json ? json : ""), &session->call_arena, args, &session->error);
}

void session_send_login(Session *session, Micros now) {
    Login *login = &session->login;
    FreshetValue args;
    read_join_args(session, login->join_json, &args);
    login->pending = true;
    login->sent_at = now;
    peer_send_message(
        session->peer,
        MESSAGE_WITH_MAP(
            &session->scratch, MESSAGE_LOGIN, freshet_named("name", freshet_string(login->name)),
            freshet_named("args", args), freshet_named("game", freshet_string(login->game)),
            freshet_named("version",
                          login->game ? freshet_int(login->game_version) : freshet_none()),
            freshet_named("secret", freshet_string(login->secret)),
            freshet_named("token", freshet_string(login->token)),
            freshet_named("transient", freshet_bool(login->transient)),
            freshet_named("ticket", freshet_string(login->ticket)),
            freshet_named("resume", freshet_string(login->ticket ? NULL : login->resume_token)),
            freshet_named("events", freshet_int(session->events_received)),
            freshet_named("rejected", freshet_int(session->rejections_received))));
}

FreshetResult session_login(Session *session, const char *name, const char *join_json, Micros now) {
    Login *login = &session->login;
    FreshetValue args;
    if (session->state == FRESHET_CLOSED) return refuse(session, FRESHET_OFFLINE, "closed");
    if (login->wanted) return refuse(session, FRESHET_INVALID, "already logged in, or about to be");
    if (join_json && text_bytes(join_json).size > COMMAND_BYTES_MAX)
        return refuse(session, FRESHET_INVALID, "join arguments: over %d bytes", COMMAND_BYTES_MAX);
    if (!read_join_args(session, join_json, &args)) {
        failure_prefix(&session->error, "join arguments");
        return FRESHET_INVALID;
    }
    /* A name that cannot even travel is refused by the server like any other bad one. */
    bool travels =
        !name || (text_is_valid(text_bytes(name)) && text_bytes(name).size <= COMMAND_BYTES_MAX);
    session_keep_string(&login->name, travels ? name : "");
    session_keep_string(&login->join_json, join_json);
    login->wanted = true;
    if (session->state == FRESHET_CONNECTED) session_send_login(session, now);
    return FRESHET_OK;
}

void session_send_leave(Session *session) {
    peer_send_message(session->peer, message_encode(&session->scratch, MESSAGE_LEAVE,
                                                    freshet_none(), STRUCTS_AS_ARRAYS));
}

/* A resume that is under way is finished first, because it brings the last commands. */
void session_leave(Session *session) {
    if (session->leaving) return;
    session->leaving = true;
    if (session->peer && !session_is_resuming(session)) session_send_leave(session);
}

static uint32_t commands_sent(const Session *session) {
    return session->confirmed_commands + (uint32_t)session->unconfirmed_commands.count;
}

static void anticipate(Session *session, Action action) {
    action.is_due = !session->clock.running;
    prediction_add(&session->prediction, action);
}

static Moment present(Session *session, Micros now) {
    return server_clock_read(&session->clock, now).present;
}

/* Only what is sent is predicted. */
static void log_input(Session *session, bool is_forced, Micros now) {
    if (!input_log_is_due(&session->input, is_forced, now)) return;
    Moment moment = present(session, now);
    InputChange next = {.commands_before = commands_sent(session),
                        .tick = session->schema->game.input_per_tick
                                    ? prediction_next_tick(&session->prediction, moment)
                                    : moment_tick(moment)};
    const InputChange *change = input_log_add(&session->input, next, session->clock.lead, now);
    anticipate(session, (Action){.is_input = true,
                                 .number = change->number,
                                 .tick = change->tick,
                                 .value = change->value});
}

/* What a player does while the connection is being mended is kept for the resume. */
static bool has_player(const Session *session) {
    return session->login.resume_token && session->state != FRESHET_CLOSED && !session->leaving;
}

static void send_command_preamble(Session *session, Micros now) {
    /* Input by the tick keeps to its ticks, and so has no order with commands. */
    if (!session->schema->game.input_per_tick) {
        log_input(session, true, now);
        input_log_stream(&session->input, session->peer, &session->scratch, now);
    }
    if (!session->schema->rewinds || !session->synced) return;
    Moment render = session_render_moment(session, now);
    Sight sight = {.render_tick = moment_tick(render),
                   .render_256ths = (uint8_t)(moment_fraction(render) * 256),
                   .applied = session->receipts.applied};
    peer_send_message(session->peer, sight_encode(&sight, &session->scratch));
}

static Bytes encode_command(Session *session, FreshetValue op, FreshetValue args, bool is_call) {
    FreshetValue items[] = {op, args, freshet_bool(true)};
    return message_encode(&session->scratch, MESSAGE_COMMAND, freshet_list(items, 2 + is_call),
                          STRUCTS_AS_ARRAYS);
}

static FreshetResult send_command(Session *session, const char *op, FreshetValue args, bool is_call,
                                  Micros now) {
    Queue *unconfirmed = &session->unconfirmed_commands;
    if (!has_player(session)) return refuse(session, FRESHET_OFFLINE, "not logged in");
    if (!op) op = "";
    const FreshetField *command = field_named(session->schema->game.commands, op);
    if (!command) return refuse(session, FRESHET_INVALID, "unknown command '%s'", op);
    arena_clear(&session->call_arena);
    if (!value_conform(command, args, &session->call_arena, &args, &session->error))
        return FRESHET_INVALID;
    Bytes message = encode_command(session, freshet_string(op), args, is_call);
    if (message.size > COMMAND_BYTES_MAX)
        return refuse(session, FRESHET_INVALID, "%s: over %d bytes", op, COMMAND_BYTES_MAX);
    if (unconfirmed->count >= COMMANDS_UNCONFIRMED_MAX ||
        queue_size_bytes(unconfirmed) > UNCONFIRMED_BYTES_MAX ||
        !rate_limit_take(&session->command_limit, now))
        return refuse(session, FRESHET_BUSY, "too many commands at once");

    message.data = (uint8_t *)arena_copy(&session->call_arena, message.data, message.size);
    if (session->state == FRESHET_PLAYING) send_command_preamble(session, now);
    queue_push(unconfirmed, message);
    /* What is kept has the name, since it may be sent again to a server with another schema. */
    message = encode_command(session, freshet_int(command - session->schema->game.commands), args,
                             is_call);
    session->traffic.sent_command_bytes += message.size;
    if (session->state != FRESHET_PLAYING) return FRESHET_OK;
    peer_send_message(session->peer, message);
    if (has_role(command, FRESHET_ROLE_WALK))
        anticipate(session, (Action){.number = commands_sent(session),
                                     .tick = moment_tick(present(session, now)),
                                     .value = args});
    return FRESHET_OK;
}

FreshetResult session_send(Session *session, const char *op, FreshetValue args, Micros now) {
    return send_command(session, op, args, false, now);
}

FreshetResult session_call(Session *session, const char *op, FreshetValue args, uint64_t call,
                           Micros now) {
    if (!call) return refuse(session, FRESHET_INVALID, "a call needs a number other than 0");
    FreshetResult result = send_command(session, op, args, true, now);
    if (result == FRESHET_OK) calls_add(session, call, commands_sent(session), op, now);
    return result;
}

void session_confirm_commands(Session *session, uint32_t count) {
    while (session->unconfirmed_commands.count &&
           (int32_t)(count - session->confirmed_commands) > 0) {
        queue_pop(&session->unconfirmed_commands);
        session->confirmed_commands++;
    }
}

FreshetResult session_hold(Session *session, FreshetValue input, Micros now) {
    if (!has_player(session)) return refuse(session, FRESHET_OFFLINE, "not logged in");
    arena_clear(&session->call_arena);
    if (!value_conform_clamped(&session->schema->game.input, input, &session->call_arena, &input,
                               &session->error))
        return FRESHET_INVALID;
    if (input_size_bytes(&session->schema->game.input, input) > INPUT_BYTES_MAX)
        return refuse(session, FRESHET_INVALID, "input: over %d bytes", INPUT_BYTES_MAX);

    if (!value_equal(session->input.wanted, input)) value_assign(&session->input.wanted, input);
    log_input(session, false, now);
    return FRESHET_OK;
}

/* Until the welcome, our count may be that of a player whom the server has forgotten. */
static uint32_t events_to_report(const Session *session) {
    return session->state == FRESHET_PLAYING ? session->events_received : 0;
}

static void send_ack(Session *session, Micros now) {
    Ack ack = receipts_report(&session->receipts, events_to_report(session), now);
    peer_send_packet(session->peer, ack_encode(&ack, &session->scratch));
    session->traffic.sent_ack_bytes += session->scratch.size;
}

void session_send_due_ack(Session *session, Micros now) {
    if (now >= receipts_due_at(&session->receipts, events_to_report(session)))
        send_ack(session, now);
}

static Micros input_due_at(const Session *session) {
    if (session->state != FRESHET_PLAYING) return NEVER;
    return MIN(input_log_adds_at(&session->input), input_log_sends_at(&session->input));
}

void session_update(Session *session, Micros now) {
    if (!session->peer) return;
    session_send_due_ack(session, now);
    if (now < input_due_at(session)) return;
    log_input(session, false, now);
    if (now >= input_log_sends_at(&session->input))
        input_log_send(&session->input, session->peer, &session->scratch, now);
}

Micros session_next_update(const Session *session) {
    if (!session->peer) return NEVER;
    return MIN(receipts_due_at(&session->receipts, events_to_report(session)),
               input_due_at(session));
}
