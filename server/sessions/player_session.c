#include "server/sessions/player_session.h"

#include "protocol/values/value.h"
#include "server/sessions/sessions.h"
#include "support/log.h"

#include <string.h>

#define CATCH_UP_TIME SECONDS(10)
#define REFILL_INTERVAL SECONDS(1)

enum {
    SMALL_BACKLOG_BYTES = 2 * MESSAGE_BYTES_MAX,
    GOODBYE_BYTES_MAX = 960 * 1024 /* The transport takes a megabyte. */
};

static Micros now_of(const PlayerSession *session) {
    return session->sessions->clocks->now;
}

static void add_to_inbox(const PlayerSession *session, InboxEntry entry) {
    entry.player = session->player->id;
    inbox_add(&session->sessions->sim->inbox, entry);
}

void player_session_on_disconnected(PlayerSession *session) {
    bool can_resume = session->player->state == PLAYER_PLAYING && !session->transient;
    session->deadline = now_of(session) + (can_resume ? session->sessions->options.grace : 0);
    session->connection = NULL;
}

void player_session_end(const PlayerSession *session, const char *code, const char *text) {
    add_to_inbox(session, (InboxEntry){INBOX_LEAVE, .end = {code, text}});
}

void player_session_report_connection(const PlayerSession *session) {
    if (session->player->is_away == (session->connection != NULL))
        add_to_inbox(session, (InboxEntry){.type = INBOX_CONNECTION});
}

void player_session_ask_for_refill(PlayerSession *session) {
    session->next_refill_at = now_of(session) + REFILL_INTERVAL;
    add_to_inbox(session, (InboxEntry){.type = INBOX_RESET});
}

static bool is_behind(const PlayerSession *session) {
    return outbox_unsent_bytes(&session->player->outbox) > SMALL_BACKLOG_BYTES;
}

static bool was_lately_caught_up(const PlayerSession *session) {
    return now_of(session) - session->caught_up_at < CATCH_UP_TIME;
}

bool player_session_is_catching_up(const PlayerSession *session) {
    return is_behind(session) && was_lately_caught_up(session);
}

static void check_backlog(PlayerSession *session) {
    if (!is_behind(session)) session->caught_up_at = now_of(session);
    if (!outbox_awaits_refill(&session->player->outbox) ||
        now_of(session) < session->next_refill_at)
        return;
    log_debug("%s was reset", session->player->name);
    player_session_ask_for_refill(session);
}

void player_session_check(PlayerSession *session) {
    Connection *connection = session->connection;
    Micros now = now_of(session);
    claims_renew_if_due(session->sessions->accounts, session->player->identity);
    if (connection && now >= session->deadline && session->player->state == PLAYER_AWAITING_GAME) {
        add_to_inbox(session,
                     (InboxEntry){INBOX_REFUSAL,
                                  .end = {CODE_GAME, "The game did not answer the login in time"}});
    } else if (now >= session->deadline) {
        player_session_end(session, session->has_left ? CODE_LEFT : CODE_LOST,
                           session->has_left ? "Left" : "Lost the connection");
    } else if (!connection) {
        player_session_report_connection(session);
        session_input_release(session);
    } else {
        session_input_check(session);
        check_backlog(session);
    }
}

/* A goodbye must not wait for minutes behind what a slow link has already failed to carry. */
void player_session_send_last_events(const PlayerSession *session) {
    Connection *connection = session->connection;
    if (!connection) return;
    size_t room_bytes =
        GOODBYE_BYTES_MAX - MIN(peer_backlog_bytes(connection->peer), GOODBYE_BYTES_MAX);
    if (!was_lately_caught_up(session)) room_bytes = MIN(room_bytes, SMALL_BACKLOG_BYTES);
    outbox_finish(&session->player->outbox, room_bytes);
    send_whole_outbox(connection);
}

/* ---- What the simulation tells ---- */

static void on_outbox_filled(Player *player) {
    if (player->session->connection) connection_wake(player->session->connection);
}

static void on_world_changed(Player *player) {
    Connection *connection = player->session->connection;
    if (connection) expiring_drop_all(&connection->replicator.expiring);
    on_outbox_filled(player);
}

/* Nothing that expires is kept for a player who is away. */
static void on_expiring(const Players *receivers, const FreshetField *event, FreshetValue value) {
    Sessions *sessions = receivers->items[0]->session->sessions;
    SharedEvent *shared = shared_event_create(sessions->sim->schema, event, value,
                                              sessions->sim->universe.tick, sessions->clocks->now);
    for (size_t i = 0; i < receivers->count; i++) {
        Connection *connection = receivers->items[i]->session->connection;
        if (connection)
            send_expiring(connection, shared);
        else
            sessions->replication.expiring.dropped++;
    }
    shared_event_release(shared);
}

static bool sends_back(Player *player) {
    Zone *zone = player->session->sessions->options.zone;
    return zone && zone->on_refused(zone, player);
}

/* A client whose login the game refuses stays connected, and may try again. */
static void on_leaving(Player *player, bool had_joined, const char *code, const char *text) {
    PlayerSession *session = player->session;
    if (had_joined) player_session_send_last_events(session);
    session->sessions->replication.players -= had_joined;
    Connection *connection = session->connection;
    if (connection && !strcmp(code, CODE_GAME)) {
        connection->player = NULL;
        session->connection = NULL;
        login_send_refusal(connection, code, text);
    } else if (connection) {
        connection_close(connection, code, text);
    }
}

static void destroy_identity(void *identity) {
    identity_destroy(identity);
}

static void on_gone(Player *player) {
    Sessions *sessions = player->session->sessions;
    Zone *zone = sessions->options.zone;
    if (zone) zone->on_gone(zone, player);
    accounts_remove_player(sessions->accounts, player->identity);
    callback_retire(sessions->sim, destroy_identity, player->identity); /* It lends the claims. */
    free(player->session);
    player->session = NULL;
}

const ClientListener SESSION_LISTENER = {.on_accepted = login_on_accepted,
                                         .on_outbox_filled = on_outbox_filled,
                                         .on_world_changed = on_world_changed,
                                         .on_expiring = on_expiring,
                                         .sends_back = sends_back,
                                         .on_leaving = on_leaving,
                                         .on_gone = on_gone};

/* ---- What the game may ask ---- */

static bool is_connected(const Player *player) {
    return player->session->connection;
}

static bool holds(const Player *player, const Entity *entity) {
    const Connection *connection = player->session->connection;
    return connection && slots_find(&connection->replicator.slots, entity);
}

static bool drew_at(const Player *player, const Entity *entity, const Sight *sight,
                    FreshetPoint *position) {
    const Connection *connection = player->session->connection;
    return connection && replicator_rewind(&connection->replicator, entity, sight, position);
}

const ClientQueries SESSION_QUERIES = {is_connected, holds, drew_at};
