/* A session's life and its events. */
#include "native-client/session/session.h"

#include "protocol/bounds.h"
#include "protocol/values/text.h"

#include <string.h>

static char *copy_if_set(const char *text) {
    return text ? copy_string(text) : NULL;
}

void session_keep_string(char **owned, const char *text) {
    char *copy = copy_if_set(text);
    free(*owned);
    *owned = copy;
}

static bool can_travel(const char *text) {
    return !text || (strlen(text) <= COMMAND_BYTES_MAX && text_is_valid(text_bytes(text)));
}

Session *session_create(const FreshetClientOptions *options) {
    Session *session = NEW(Session);
    *session = (Session){
        .state = FRESHET_CONNECTING,
        .watch = options->watch,
        .replica.space = {.tick_rate = FRESHET_TICKS_PER_SECOND, .resolution = RESOLUTION_DEFAULT},
        .login = {.secret = copy_if_set(options->secret),
                  .token = copy_if_set(options->token),
                  .game = copy_if_set(options->game),
                  .game_version = options->game_version},
        .clock.fixed_delay = MILLIS(options->interpolation_ms),
        .command_limit = rate_limit(COMMANDS_PER_SECOND_MAX, COMMANDS_UNCONFIRMED_MAX),
        .prediction.stepper = {.step = options->predict, .step_data = options->predict_data}};
    if (!can_travel(options->secret) || !can_travel(options->token) || !can_travel(options->game))
        session_close(session, CODE_ARGS, "A secret, token or game is 4096 bytes of UTF-8 at most");
    else if (options->name &&
             session_login(session, options->name, options->join_json, 0) != FRESHET_OK)
        session_close(session, CODE_ARGS, session->error.text);
    return session;
}

void session_destroy(Session *session) {
    if (!session) return;
    free(session->login.name);
    free(session->login.join_json);
    free(session->login.game);
    free(session->login.secret);
    free(session->login.token);
    free(session->login.resume_token);
    free(session->login.player_name);
    free(session->login.zone);
    free(session->login.ticket);
    transfer_target_free(&session->target);
    replica_free(&session->replica);
    prediction_reset(&session->prediction);
    input_log_free(&session->input);
    schema_destroy(session->schema);
    schema_destroy(session->retired_schema);
    buffer_free(&session->schema_message);
    buffer_free(&session->blob);
    buffer_free(&session->scratch);
    queue_free(&session->unconfirmed_commands);
    decoder_free(&session->decoder);
    arena_free(&session->event_arena);
    arena_free(&session->call_arena);
    free(session->events.items);
    free(session->calls.items);
    free(session);
}

static const char *keep(Session *session, const char *text) {
    return text ? arena_copy(&session->event_arena, text, strlen(text)) : NULL;
}

void session_emit(Session *session, FreshetEventType type, const char *name, const char *text) {
    FreshetEvent event = {.type = type, .name = keep(session, name), .text = keep(session, text)};
    ARRAY_PUSH(session->events, event);
}

const FreshetEvent *session_next_event(Session *session) {
    if (session->events_taken < session->events.count)
        return &session->events.items[session->events_taken++];
    session->events.count = session->events_taken = 0;
    arena_clear(&session->event_arena);
    return NULL;
}

void session_interrupt(Session *session, const char *code, const char *text) {
    session->peer = NULL;
    session->login.pending = false;
    session->target.hops = 0;
    if (session->state != FRESHET_RECONNECTING)
        session_emit(session, FRESHET_EVENT_RECONNECTING, code, text);
    session->state = FRESHET_RECONNECTING;
}

void session_close(Session *session, const char *code, const char *text) {
    session->peer = NULL;
    calls_fail_all(session, code, text);
    if (session->state != FRESHET_CLOSED) session_emit(session, FRESHET_EVENT_CLOSED, code, text);
    session->state = FRESHET_CLOSED;
}

bool session_is_resuming(const Session *session) {
    return (session->state == FRESHET_RECONNECTING || session->state == FRESHET_TRANSFERRING) &&
           session->login.resume_token;
}

Micros session_silence(const Session *session, Micros now) {
    bool is_owed = session->peer && (session->watch || session->login.wanted);
    return is_owed ? MAX(now - MAX(session->heard_at, session->login.sent_at), 0) : 0;
}

Moment session_render_moment(Session *session, Micros now) {
    return server_clock_read(&session->clock, now).render;
}
