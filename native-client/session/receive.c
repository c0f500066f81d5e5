/* Everything that the server says to a session. The server is not trusted either. */
#include "native-client/session/session.h"

#include "native-client/session/carry.h"
#include "protocol/bounds.h"
#include "protocol/sync/expiring.h"
#include "protocol/values/conform.h"
#include "protocol/values/value.h"

static void on_connected(Session *session, Peer *peer, Micros now) {
    session->peer = peer;
    session->epoch = 0;
    session->has_had_sync = false;
    session->receipts = (Receipts){0};
    /* Not waiting for the schema shortens the player's pause by a round trip. */
    if (session->state == FRESHET_TRANSFERRING) session_send_login(session, now);
}

static void restart_events(Session *session) {
    session->events_received = session->rejections_received = 0;
    session->blob.size = 0;
}

static void forget_player(Session *session) {
    free(session->login.resume_token);
    session->login.resume_token = NULL;
    queue_free(&session->unconfirmed_commands);
    session->confirmed_commands = 0;
    restart_events(session);
}

/* Keeping an unchanged schema keeps the last picture on screen through a reconnection. */
static bool adopt_schema(Session *session, Message *message, Bytes bytes, Failure *failure) {
    Buffer *known = &session->schema_message;
    if (value_equal(freshet_bytes(bytes.data, bytes.size), freshet_bytes(known->data, known->size)))
        return true;
    Schema *schema = schema_decode(message, failure);
    if (!schema) return false;
    replica_clear(&session->replica, &session->events);
    session->replica.space = schema->space;
    session->replica.space.bounds = (Point){0}; /* Until there is a world. */
    prediction_reset(&session->prediction);
    if (session->input.wanted.type) carry_input(&session->input.wanted, schema);
    input_log_restart(&session->input, &schema->game);
    session->clock.sending_time = 0;
    if (session->schema) carry_commands(&session->unconfirmed_commands, session->schema);
    schema_destroy(session->retired_schema);
    session->retired_schema = session->schema;
    session->schema = schema;
    known->size = 0;
    buffer_append(known, bytes.data, bytes.size);
    return true;
}

static bool on_schema(Session *session, Message *message, Bytes bytes, Micros now,
                      Failure *failure) {
    if (!adopt_schema(session, message, bytes, failure)) return false;
    /* A player who is resuming is still reconnecting until the welcome. */
    if (!session->login.resume_token && session->state != FRESHET_TRANSFERRING)
        session->state = FRESHET_CONNECTED;
    session_emit(session, FRESHET_EVENT_CONNECTED, NULL, NULL);
    if (session->login.pending || (session->leaving && !session->login.resume_token)) return true;
    if (session->watch && !session->login.resume_token)
        peer_send_message(session->peer, message_encode(&session->scratch, MESSAGE_WATCH,
                                                        freshet_none(), STRUCTS_AS_ARRAYS));
    if (session->login.wanted) session_send_login(session, now);
    return true;
}

static void start_over(Session *session) {
    calls_fail_all(session, CODE_RESET, "The session could not be resumed");
    if (session->login.resume_token) session_emit(session, FRESHET_EVENT_RESET, NULL, NULL);
    forget_player(session);
}

static void end_login(Session *session) {
    session->login.pending = false;
    session_keep_string(&session->login.ticket, NULL);
    session->target.hops = 0;
}

static bool says_true(FreshetValue map, const char *key) {
    return value_equal(value_find(map, key), freshet_bool(true));
}

static void on_welcome(Session *session, Items *items, Micros now) {
    FreshetValue welcome = take_value(items);
    Items keys =
        items_of(FRESHET_LIST_OF(value_find(welcome, "name"), value_find(welcome, "resume"),
                                 value_find(welcome, "commands")));
    const char *name = take_string(&keys), *token = take_string(&keys);
    uint32_t commands = take_u32(&keys);
    items->failed = keys.failed;
    if (items->failed) return;

    Login *login = &session->login;
    FreshetValue zone = value_find(welcome, "zone");
    bool resumed = says_true(welcome, "resumed");
    if (login->ticket && says_true(welcome, "transferred")) {
        calls_renumber(session, commands - session->confirmed_commands);
        session->confirmed_commands = commands;
    } else if (!resumed) {
        start_over(session);
    }
    session_keep_string(&login->player_name, name);
    session_keep_string(&login->resume_token, token);
    session_keep_string(&login->zone, zone.type == FRESHET_STRING ? zone.as.string : NULL);
    login->saved = says_true(welcome, "saved");
    end_login(session);
    if (!session->status.rtt_ms) session->clock.rtt = now - login->sent_at;
    session->state = FRESHET_PLAYING;
    session->synced = false;

    session_confirm_commands(session, commands);
    Bytes command;
    for (size_t cursor = 0; queue_next(&session->unconfirmed_commands, &cursor, &command);)
        peer_send_message(session->peer, command);
    if (session->leaving) session_send_leave(session);
    prediction_reset(&session->prediction);
    if (resumed)
        input_log_resume(&session->input);
    else
        input_log_restart(&session->input, &session->schema->game);
    session_emit(session, FRESHET_EVENT_WELCOME, NULL, name);
    session->events.items[session->events.count - 1].resumed = resumed;
}

static void on_refused(Session *session, Items *items) {
    const char *code = take_string(items);
    start_over(session);
    end_login(session);
    session->login.wanted = false;
    session->state = FRESHET_CONNECTED;
    if (session->leaving) session_send_leave(session);
    session_emit(session, FRESHET_EVENT_REFUSED, code, take_string(items));
}

static bool on_transfer(Session *session, Items items, Failure *failure) {
    Transfer transfer;
    if (!session->login.wanted) return fail(failure, "a transfer before any login");
    if (!transfer_target_change(&session->target, items, &transfer, failure)) return false;
    if (transfer.ticket) {
        session_keep_string(&session->login.ticket, transfer.ticket);
        session_confirm_commands(session, transfer.commands);
        calls_fail_through(session, transfer.commands, CODE_MOVED, "Moved to another server");
        restart_events(session);
    }
    peer_abandon(session->peer, false);
    session->peer = NULL;
    session->login.pending = session->synced = false;
    if (session->leaving && !session->login.resume_token) {
        session_close(session, CODE_LEFT, "Left");
        return true;
    }
    if (session->state != FRESHET_RECONNECTING) session->state = FRESHET_TRANSFERRING;
    session_emit(session, FRESHET_EVENT_TRANSFER, transfer.zone, NULL);
    return true;
}

static void on_world(Session *session, Items *items) {
    session->epoch = (uint8_t)take_uint(items, UINT8_MAX);
    replica_clear(&session->replica, &session->events);
    space_take_world(&session->replica.space, items);
    session->synced = false;
    session->clock.running = false; /* It may be another server's. */
    prediction_forget_ticks(&session->prediction);
    session_emit(session, FRESHET_EVENT_WORLD, NULL, NULL);
}

static bool on_event(Session *session, Items *items, Failure *failure) {
    FreshetEvent event = {.type = FRESHET_EVENT_MESSAGE, .tick = take_u32(items)};
    const FreshetField *field = schema_event(session->schema, take_value(items));
    session->events_received++;
    if (!field) return true;
    if (!value_conform(field, take_value(items), &session->event_arena, &event.value, failure))
        return false;
    event.name = field->name;
    ARRAY_PUSH(session->events, event);
    return true;
}

static void on_blob(Session *session, Items *items) {
    Buffer *blob = &session->blob;
    FreshetEvent event = {.type = FRESHET_EVENT_BLOB, .name = take_string(items)};
    size_t total_bytes = take_uint(items, BLOB_BYTES_MAX);
    size_t offset = take_uint(items, total_bytes);
    Bytes piece = take_bytes(items);
    if (!offset) blob->size = 0;
    if (offset != blob->size || piece.size > total_bytes - offset) items->failed = true;
    if (items->failed) return;
    session->events_received++;
    buffer_append(blob, piece.data, piece.size);
    event.value = freshet_bytes(buffer_text(blob), blob->size);
    if (blob->size == total_bytes) ARRAY_PUSH(session->events, event);
}

/* Only a rejection has a serial. Other errors belong to the connection, and are not sent again. */
static void on_error(Session *session, Items *items) {
    FreshetValue command = take_value(items);
    const char *text = take_string(items);
    FreshetValue serial = take_value(items);
    if (serial.type == FRESHET_INT) session->rejections_received = (uint32_t)serial.as.integer;
    FreshetValue code = take_value(items);
    bool is_reset = value_equal(code, freshet_string(CODE_RESET));
    if (is_reset && items->left) calls_fail_through(session, take_u32(items), CODE_RESET, text);
    if (command.type == FRESHET_INT &&
        calls_fail_one(session, (uint32_t)command.as.integer,
                       code.type == FRESHET_STRING ? code.as.string : CODE_REJECTED, text))
        return;
    session_emit(session, is_reset ? FRESHET_EVENT_RESET : FRESHET_EVENT_ERROR, NULL, text);
    session->events.items[session->events.count - 1].resumed = is_reset;
}

static bool on_message(Session *session, Bytes bytes, Micros now, Failure *failure) {
    Message message;
    Items *items = &message.items;
    session->traffic.received_message_bytes += bytes.size;
    if (!message_decode(&session->decoder, bytes, &message, failure)) return false;
    if (message.type == MESSAGE_SCHEMA) return on_schema(session, &message, bytes, now, failure);
    if (!session->schema) return true;
    switch (message.type) {
    case MESSAGE_WELCOME: on_welcome(session, items, now); break;
    case MESSAGE_REFUSED: on_refused(session, items); break;
    case MESSAGE_TRANSFER: return on_transfer(session, *items, failure);
    case MESSAGE_WORLD: on_world(session, items); break;
    case MESSAGE_BLOB: on_blob(session, items); break;
    case MESSAGE_EVENT:
        if (!on_event(session, items, failure)) return false;
        break;
    case MESSAGE_ANSWER:
        if (!calls_on_answer(session, items, failure)) return false;
        break;
    case MESSAGE_ANNOUNCEMENT:
        session_emit(session, FRESHET_EVENT_ANNOUNCEMENT, NULL, take_string(items));
        break;
    case MESSAGE_ERROR: on_error(session, items); break;
    default: break;
    }
    return !items->failed || fail(failure, "malformed %s", message_name(message.type));
}

static void apply_notes(Session *session, const SyncPacket *packet) {
    if (packet->has_view) session->view = packet->view;
    if (packet->has_status) {
        session->status = packet->status;
        receipts_allow_interval(&session->receipts, packet->status.ack_interval_ms);
        peer_set_loss(session->peer, packet->status.loss_permille / 1000.0);
    }
    if (packet->has_status && packet->status.rtt_ms) {
        session->clock.rtt = MILLIS(packet->status.rtt_ms);
        receipts_on_rtt(&session->receipts, session->clock.rtt);
    }
}

/* `report` is zero in a game without input_per_tick. */
static void apply_echo(Session *session, const Echo *echo, const StepReport *report, Micros now) {
    session_confirm_commands(session, echo->commands);
    prediction_confirm(&session->prediction, echo);
    Micros lead = input_log_confirm(&session->input, echo_last_input(echo) + report->waiting_inputs,
                                    !echo->input && !report->waiting_inputs, now);
    if (lead && report->has_early)
        server_clock_on_input(&session->clock, lead, report->early_ticks, now);
}

/* A game with input_per_tick sends in every turn, so there a gap is always a lack of news. */
static void set_clock(Session *session, Tick tick, Micros now, Micros blind) {
    const FreshetSchema *game = &session->schema->game;
    ServerClock *clock = &session->clock;
    bool is_steady = game->input_per_tick && session->state == FRESHET_PLAYING;
    if (is_steady)
        clock->sending_time =
            input_log_sending_time(&session->input, session->status.loss_permille / 1000.0);
    if (is_steady && clock->running) server_clock_on_news(clock, session->newest_tick, now, blind);
    server_clock_on_packet(clock, tick, game->tick_rate, now);
}

void traffic_count(Traffic *traffic, const Record *record, bool was_news) {
    *(was_news ? &traffic->state_bits : &traffic->repeat_bits) += record->size_bits;
    if (!was_news || record->type != RECORD_MOVE) return;
    traffic->move_records++;
    traffic->move_bits += record->size_bits;
}

static void apply_record(Session *session, const Record *record, Tick tick, Micros now,
                         Micros blind) {
    size_t events_before = session->events.count;
    replica_apply(&session->replica, session->schema, record, tick, &session->events);
    bool was_news = session->events.count != events_before;
    traffic_count(&session->traffic, record, was_news);
    if (was_news && record->type != RECORD_ENTER && session->events.items[events_before].moved)
        server_clock_on_news(&session->clock, record->motion.start, now, blind);
}

static void on_probe(Session *session, Items items, Micros now, Micros blind) {
    Sequence sequence;
    if (probe_decode(items, &sequence) && receipts_is_newer(&session->receipts, sequence))
        receipts_add(&session->receipts, sequence, now, blind);
}

/* They are not counted as received, since the server never sends them again. */
static void emit_expiring(Session *session, ExpiringEvents events) {
    for (size_t i = 0; i < events.count; i++)
        ARRAY_PUSH(session->events, (FreshetEvent){.type = FRESHET_EVENT_MESSAGE,
                                                   .tick = events.items[i].tick,
                                                   .name = events.items[i].field->name,
                                                   .value = events.items[i].value});
}

/* One that cannot be used is treated as lost, and the server sends its contents again. */
static void on_sync(Session *session, Items items, Micros now, Micros blind) {
    SyncPacket packet;
    const Record *records;
    size_t count;
    ExpiringEvents events;
    StepReport report = {0};
    if (!session->schema || !sync_packet_decode(items, &packet) || packet.epoch != session->epoch ||
        !receipts_is_newer(&session->receipts, packet.sequence) ||
        !records_read(session->schema, packet.tick, packet.records, &session->decoder.arena,
                      &records, &count) ||
        !expiring_read(session->schema, packet.tick, packet.events, &session->decoder.arena,
                       &events))
        return;

    bool has_report = packet.has_echo && packet.echo.step_report.size;
    if (has_report && !step_report_decode(session->schema, packet.echo.step_report,
                                          &session->decoder.arena, &report))
        return;

    receipts_add(&session->receipts, packet.sequence, now, blind);
    apply_notes(session, &packet);
    set_clock(session, packet.tick, now, blind);
    if (packet.has_echo && session->state == FRESHET_PLAYING)
        apply_echo(session, &packet.echo, &report, now);
    prediction_on_packet(&session->prediction, packet.tick, has_report ? &report.avatar : NULL);
    replica_begin_packet(&session->replica, packet.tick,
                         moment_tick(session_render_moment(session, now)));
    for (size_t i = 0; i < count; i++) apply_record(session, &records[i], packet.tick, now, blind);
    emit_expiring(session, events);
    session->traffic.received_message_bytes += packet.events.size;
    session->newest_tick = packet.tick;
    session->synced = packet.epoch != 0;
    session->has_had_sync = true;
}

static void on_packet(Session *session, Bytes bytes, Micros now, Micros blind) {
    Message message;
    if (!message_decode(&session->decoder, bytes, &message, &(Failure){0})) return;
    if (message.type == MESSAGE_PROBE) on_probe(session, message.items, now, blind);
    if (message.type == MESSAGE_SYNC) on_sync(session, message.items, now, blind);
    if (session->receipts.unreported_packets >= ACK_EVERY_PACKETS)
        session_send_due_ack(session, now);
}

void session_receive(Session *session, const TransportEvent *event, Micros now, Micros blind) {
    Failure failure;
    session->heard_at = now;
    if (event->type == TRANSPORT_CONNECTED) on_connected(session, event->peer, now);
    if (event->type == TRANSPORT_PACKET) on_packet(session, event->bytes, now, blind);
    if (event->type != TRANSPORT_MESSAGE || on_message(session, event->bytes, now, &failure))
        return;
    failure_prefix(&failure, "The server sent something unreadable");
    peer_abandon(session->peer, true);
    session_close(session, CODE_PROTOCOL, failure.text);
}
