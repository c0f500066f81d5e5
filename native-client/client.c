/* The public client's connection: dialling, polling and reconnecting. */
#include "native-client/client.h"

#include "protocol/values/json.h"
#include "support/system.h"

#include <string.h>

#define RECONNECT_TIMEOUT SECONDS(60) /* Outlasts the server's default grace time. */
#define WORKER_POLL_INTERVAL MILLIS(1)
#define BACKOFF_MIN MILLIS(250)
#define BACKOFF_MAX SECONDS(2)

static Micros read_clock(const FreshetClient *client) {
    return client->simulated_now ? *client->simulated_now : clock_now();
}

static void take_credentials(FreshetClient *client) {
    const Credentials *credentials = client->credentials;
    if (client->has_credentials || !worker_is_idle(credentials->worker)) return;
    client->has_credentials = true;
    transport_set_trust(client->transport, credentials->trust);
    if (!credentials->is_usable)
        session_close(client->session, CODE_UNREACHABLE, credentials->failure.text);
}

FreshetClient *client_create_simulated(const FreshetClientOptions *options, const DatagramIo *io,
                                       const Micros *now) {
    FreshetClient *client = NEW(FreshetClient);
    client->simulated_now = now;
    client->now = client->unwatched_since = client->dial_at = read_clock(client);
    client->persistent = options->persistent;
    client->expects_key = options->fingerprint;
    if (!now) random_secret(&client->jitter, sizeof client->jitter);

    Failure failure;
    if (host_port_parse(options->address ? options->address : DEFAULT_ADDRESS, &client->server,
                        &failure))
        client->transport = transport_open(
            &(TransportOptions){.peers_max = ADDRESSES_MAX + 1, .io = io}, client->now, &failure);
    client->session = session_create(options);
    if (!client->transport) {
        session_close(client->session, CODE_UNREACHABLE, failure.text);
        return client;
    }
    client->credentials = credentials_open(options, &client->server, now);
    if (now) take_credentials(client);
    return client;
}

FreshetClient *freshet_client_create(const FreshetClientOptions *options) {
    return client_create_simulated(options ? options : &(FreshetClientOptions){0}, NULL, NULL);
}

void freshet_client_destroy(FreshetClient *client) {
    if (!client) return;
    if (client->session->peer) peer_abandon(client->session->peer, true);
    dialer_stop(&client->dialer);
    transport_close(client->transport);
    credentials_close(client->credentials);
    session_destroy(client->session);
    free(client);
}

static bool is_worth_retrying(const FreshetClient *client, const char *code) {
    const Session *session = client->session;
    bool is_outage = !strcmp(code, CODE_LOST) || !strcmp(code, CODE_UNREACHABLE);
    /* After an outage everybody comes back at once, and those beyond a limit must wait a turn. */
    bool is_crowded_out = session->state == FRESHET_RECONNECTING &&
                          (!strcmp(code, CODE_LIMIT) || !strcmp(code, CODE_FULL));
    if (session->leaving || session->state == FRESHET_CONNECTING) return false;
    if (client->persistent && !strcmp(code, CODE_STOPPING)) return true;
    if (!is_outage && !is_crowded_out) return false;
    return client->persistent || client->now - client->interrupted_at < RECONNECT_TIMEOUT;
}

/* A zone may be gone for good, and then the first server knows where the player is. That one may be
 * gone too, so they are tried in turns. */
static void on_closed(FreshetClient *client, const char *code, const char *text) {
    if (!client->recovering) {
        client->interrupted_at = client->now;
        client->backoff = BACKOFF_MIN;
    }
    /* The zone has restarted under a new key, for which only a new transfer can vouch. */
    if (client->recovering && client->away && !strcmp(code, CODE_UNTRUSTED))
        code = CODE_UNREACHABLE;
    if (client->session->target.trust && !strcmp(code, CODE_UNREACHABLE))
        client->away = !client->away;
    client->recovering = true;
    if (!is_worth_retrying(client, code)) {
        session_close(client->session, code, text);
        return;
    }
    session_interrupt(client->session, code, text);
    /* Jitter keeps a whole server's players from coming back in the same instant. */
    client->dial_at = client->now + random_below(&client->jitter, (uint32_t)client->backoff);
    client->backoff = MIN(2 * client->backoff, BACKOFF_MAX);
}

/* The name is looked up for each attempt, because the server may have moved. */
static void dial(FreshetClient *client) {
    const Session *session = client->session;
    take_credentials(client);
    if (client->has_credentials && client->now >= client->dial_at &&
        session->state != FRESHET_CLOSED) {
        client->dial_at = NEVER;
        dialer_start(
            &client->dialer,
            &(DialTarget){.server = client->away ? &session->target.server : &client->server,
                          .trust = client->away ? session->target.trust : NULL,
                          .in_haste = session->state == FRESHET_TRANSFERRING},
            client->now);
    }
    if (!dialer_update(&client->dialer, client->transport, client->now))
        on_closed(client, client->dialer.code, client->dialer.reason.text);
}

static bool refuses_name(Session *session, const TransportEvent *news) {
    Message message;
    return news->type == TRANSPORT_MESSAGE && message_peek(news->bytes) == MESSAGE_REFUSED &&
           message_decode(&session->decoder, news->bytes, &message, &(Failure){0}) &&
           !strcmp(take_string(&message.items), CODE_NAME);
}

/* Returns true for a refusal that it has answered with another secret. A zone is shown what the
 * first server may see, since that server has named the zone's key. */
static bool choose_secret(FreshetClient *client, const TransportEvent *news) {
    Session *session = client->session;
    const Trust *trust = client->credentials->trust;
    Secrets *secrets = client->credentials->secrets;
    if (!secrets) return false;
    if (news->type == TRANSPORT_CONNECTED) {
        if (trust && !client->away)
            secrets_meet(secrets, trust_last_proof(trust), client->expects_key);
        session_keep_string(&session->login.secret, secrets_current(secrets));
    }
    if (!session->login.pending || session->login.ticket || session->leaving ||
        !refuses_name(session, news))
        return false;
    bool has_another = secrets_try_next(secrets);
    session_keep_string(&session->login.secret, secrets_current(secrets));
    if (has_another) session_send_login(session, client->now);
    return has_another;
}

static void take_news(FreshetClient *client, TransportEvent *news) {
    if (client->inspect) client->inspect(news);
    if (dialer_absorb(&client->dialer, news) || choose_secret(client, news)) return;
    if (news->type == TRANSPORT_CLOSED)
        on_closed(client, news->code, news->text);
    else
        session_receive(client->session, news, client->now, client->now - client->unwatched_since);
}

static void steer_by(FreshetClient *client, const FreshetEvent *event) {
    bool is_idle = event->type == FRESHET_EVENT_CONNECTED && !client->session->login.wanted;
    if (is_idle || event->type == FRESHET_EVENT_WELCOME || event->type == FRESHET_EVENT_REFUSED)
        client->recovering = false;
    if (event->type == FRESHET_EVENT_WELCOME && client->credentials->secrets)
        secrets_accepted(client->credentials->secrets,
                         client->away ? &trust_last_proof(client->session->target.trust)->key
                                      : NULL);
    if (event->type != FRESHET_EVENT_TRANSFER) return;
    client->away = true;
    client->dial_at = client->now;
}

static void flush(FreshetClient *client) {
    if (!client->transport) return;
    Micros now = read_clock(client);
    session_update(client->session, now);
    transport_flush(client->transport, now);
}

const FreshetEvent *freshet_client_poll(FreshetClient *client) {
    Session *session = client->session;
    for (;;) {
        const FreshetEvent *event = session_next_event(session);
        if (event) steer_by(client, event);
        if (event || !client->transport) return event;
        client->now = read_clock(client);
        dial(client);
        calls_expire(session, client->now);

        TransportEvent news;
        if (transport_poll(client->transport, client->now, &news)) {
            take_news(client, &news);
        } else if (!session->events.count) {
            flush(client);
            client->unwatched_since = client->now;
            return NULL;
        }
    }
}

void freshet_client_wait(FreshetClient *client, uint32_t timeout_ms) {
    Session *session = client->session;
    if (session->events_taken < session->events.count) return;
    Micros start = clock_now();
    bool awaits_worker = client->credentials &&
                         (!client->has_credentials || !worker_is_idle(client->credentials->worker));
    Micros longest = awaits_worker ? WORKER_POLL_INTERVAL : TRANSPORT_POLL_INTERVAL;
    Micros deadline = MIN(start + MIN(MILLIS(timeout_ms), longest), session_next_update(session));
    socket_wait(freshet_client_socket(client), clock_timeout_ms(deadline, start));
    client->unwatched_since += clock_now() - start;
}

int64_t freshet_client_socket(const FreshetClient *client) {
    return client->transport ? transport_socket(client->transport) : -1;
}

/* What a player does should not wait for the next frame's poll. */
static FreshetResult flushed(FreshetClient *client, FreshetResult result) {
    if (result == FRESHET_OK) flush(client);
    return result;
}

FreshetResult freshet_client_login(FreshetClient *client, const char *name, const char *join_json) {
    return flushed(client, session_login(client->session, name, join_json, read_clock(client)));
}

void freshet_client_leave(FreshetClient *client) {
    session_leave(client->session);
    /* The player is expected there, with its last commands. */
    if (client->session->state == FRESHET_TRANSFERRING && session_is_resuming(client->session))
        return;
    dialer_stop(&client->dialer);
    if (!client->session->peer) session_close(client->session, CODE_LEFT, "Left");
    flush(client);
}

FreshetResult freshet_client_send(FreshetClient *client, const char *op, FreshetValue args) {
    return flushed(client, session_send(client->session, op, args, read_clock(client)));
}

FreshetResult freshet_client_call(FreshetClient *client, const char *op, FreshetValue args,
                                  uint64_t call) {
    return flushed(client, session_call(client->session, op, args, call, read_clock(client)));
}

FreshetResult freshet_client_hold(FreshetClient *client, FreshetValue input) {
    return flushed(client, session_hold(client->session, input, read_clock(client)));
}

/* A NULL op holds the value instead of sending it. `call` may be NULL. */
static FreshetResult submit_json(FreshetClient *client, const char *op, const char *json,
                                 const uint64_t *call) {
    Arena arena = {0};
    FreshetValue value;
    FreshetResult result = FRESHET_INVALID;
    if (!json_read(text_bytes(json ? json : ""), &arena, &value, &client->session->error))
        failure_prefix(&client->session->error, op ? op : "input");
    else if (call)
        result = freshet_client_call(client, op, value, *call);
    else
        result = op ? freshet_client_send(client, op, value) : freshet_client_hold(client, value);
    arena_free(&arena);
    return result;
}

FreshetResult freshet_client_send_json(FreshetClient *client, const char *op, const char *json) {
    return submit_json(client, op ? op : "", json, NULL);
}

FreshetResult freshet_client_call_json(FreshetClient *client, const char *op, const char *json,
                                       uint64_t call) {
    return submit_json(client, op ? op : "", json, &call);
}

FreshetResult freshet_client_hold_json(FreshetClient *client, const char *json) {
    return submit_json(client, NULL, json, NULL);
}

const char *freshet_client_error(const FreshetClient *client) {
    return client->session->error.text;
}

FreshetState freshet_client_state(const FreshetClient *client) {
    return client->session->state;
}

const char *freshet_client_name(const FreshetClient *client) {
    const Session *session = client->session;
    bool logged_in = session->login.resume_token && session->state != FRESHET_CLOSED;
    return logged_in ? session->login.player_name : NULL;
}

const char *freshet_client_zone(const FreshetClient *client) {
    return freshet_client_name(client) ? client->session->login.zone : NULL;
}

bool freshet_client_saved(const FreshetClient *client) {
    return freshet_client_name(client) && client->session->login.saved;
}

const FreshetSchema *freshet_client_schema(const FreshetClient *client) {
    return client->session->schema ? &client->session->schema->game : NULL;
}

const FreshetStats *freshet_client_stats(FreshetClient *client) {
    const Session *session = client->session;
    TransportTotals totals =
        client->transport ? transport_totals(client->transport) : (TransportTotals){0};
    client->stats =
        (FreshetStats){.received_bytes = totals.received_bytes,
                       .sent_bytes = totals.sent_bytes,
                       .rtt_ms = to_millis(session->clock.rtt),
                       .loss_percent = session->status.loss_permille / 10.0,
                       .allowed_kbit_per_s = session->status.rate_bytes_per_s * 8.0 / 1000,
                       .silent_ms = to_millis(session_silence(session, client->now)),
                       .players = session->status.players,
                       .unconfirmed_commands = (uint32_t)session->unconfirmed_commands.count,
                       .synced = session->synced,
                       .interpolation_ms = to_millis(session->clock.delay),
                       .lead_ms = to_millis(session->clock.lead),
                       .predicted_ticks = session->prediction.stepper.checked_ticks,
                       .mispredicted_ticks = session->prediction.stepper.wrong_ticks};
    return &client->stats;
}
