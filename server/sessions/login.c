#include "server/sessions/sessions.h"

#include "protocol/values/value.h"
#include "support/log.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <string.h>

#define GAME_ANSWER_TIMEOUT SECONDS(30)
#define TAKEOVER_SILENCE SECONDS(5) /* A live link has answered a ping by then. */

void login_send_refusal(Connection *connection, const char *code, const char *text) {
    tally_code(&connection->sessions->tally.refusals, code);
    connection_send(connection, MESSAGE(&connection->sessions->scratch, MESSAGE_REFUSED,
                                        freshet_string(code), freshet_string(text)));
}

static void attach(Connection *connection, Player *player) {
    connection->player = player;
    player->session->connection = connection;
    player->session->ip = connection->ip;
    player->session->has_left = false;
}

static void welcome(Player *player, bool resumed, bool transferred) {
    Sessions *sessions = player->session->sessions;
    const Zone *zone = sessions->options.zone;
    FreshetValue members[] = {
        freshet_named("name", freshet_string(player->name)),
        freshet_named("resume", freshet_string(player->session->resume_token)),
        freshet_named("resumed", freshet_bool(resumed)),
        freshet_named("commands", freshet_int(player->commands)),
        freshet_named("saved", freshet_bool(player->character.stored)),
        freshet_named("zone", freshet_string(zone ? zone->name : "")),
        freshet_named("transferred", freshet_bool(transferred))};
    FreshetValue map = freshet_struct(members, COUNT_OF(members) - (zone ? 0 : 2));
    player->session->deadline = NEVER;
    player->session->caught_up_at = sessions->clocks->now;
    connection_send(player->session->connection,
                    message_encode(&sessions->scratch, MESSAGE_WELCOME, freshet_list(&map, 1),
                                   STRUCTS_AS_MAPS));
}

static bool is_same_secret(const char *known, FreshetValue given) {
    return given.length == strlen(known) && !CRYPTO_memcmp(known, given.as.string, given.length);
}

/* A token starts with its player's id. In a cluster it ends with the process's. */
Player *login_player_to_resume(const Simulation *sim, FreshetValue token) {
    if (token.type != FRESHET_STRING) return NULL;
    Player *player = player_with_id(sim, strtoull(token.as.string, NULL, 16));
    bool matches = player && player->state == PLAYER_PLAYING &&
                   is_same_secret(player->session->resume_token, token);
    return matches ? player : NULL;
}

static void resume(Connection *connection, Player *player, FreshetValue login) {
    Sessions *sessions = connection->sessions;
    const Ban *ban = bans_match(sessions->accounts, connection->ip, player->identity);
    if (ban) {
        connection_close(connection, CODE_BANNED, ban->reason);
        return;
    }
    if (player->session->connection)
        connection_close(player->session->connection, CODE_REPLACED,
                         "This player continued somewhere else");
    attach(connection, player);
    /* A client that has lost count gets the same player, and both streams start afresh. */
    FreshetValue events = value_find(login, "events"), rejected = value_find(login, "rejected");
    bool in_step =
        events.type == FRESHET_INT &&
        outbox_rewind(&player->outbox, (uint32_t)events.as.integer,
                      rejected.type == FRESHET_INT ? (uint32_t)rejected.as.integer
                                                   : outbox_rejections_sent(&player->outbox));
    if (!in_step) {
        outbox_restart(&player->outbox);
        player->commands = 0;
    }
    welcome(player, in_step, false);
    /* A world that is still in the outbox is announced in its place among the events. */
    if (!player->outbox.worlds) connection_show_world(connection, &player->view.world->space);
    connection_wake(connection);
    log_debug("%s resumed", player->name);
    player_session_report_connection(player->session);
    (in_step ? session_input_release : session_input_restart)(player->session);
    if (!in_step) player_session_ask_for_refill(player->session);
}

static bool check_game(const Simulation *sim, FreshetValue login, Failure *failure) {
    const FreshetSchema *game = &sim->schema->game;
    FreshetValue id = value_find(login, "game"), version = value_find(login, "version");
    if (id.type != FRESHET_NONE && !value_equal(id, freshet_string(game->id)))
        return fail(failure, "This server runs another game, '%s'", game->id);
    if (version.type != FRESHET_NONE && !value_equal(version, freshet_int(game->version)))
        return fail(failure, "This server runs version %u of %s, and the client has version %.0f",
                    game->version, game->id, value_number(version));
    return true;
}

static void admit(Connection *connection, PendingLogin *login) {
    Sessions *sessions = connection->sessions;
    Identity *identity = login->identity;
    Player *player =
        player_create(sessions->sim, identity->name.text, identity->account.text, login->args);
    identity->player = player;
    player->identity = identity;
    player->session = NEW(PlayerSession);
    *player->session = (PlayerSession){.player = player,
                                       .sessions = sessions,
                                       .transient = login->transient,
                                       .deadline = sessions->clocks->now + GAME_ANSWER_TIMEOUT};
    character_start(&player->character, login->record, identity_guest_secret_hash(identity),
                    pending_login_is_saved(login), &login->transfer);
    attach(connection, player);
    inbox_add(&sessions->sim->inbox, (InboxEntry){.type = INBOX_LOGIN, .player = player->id});
}

static void on_decided(PendingLogin *login) {
    Connection *connection = login->session;
    connection->pending_login = NULL;
    if (login->state == LOGIN_ADMITTED) {
        admit(connection, login);
    } else if (login->state == LOGIN_TAKES_OVER) {
        login->own_player->session->transient = login->transient;
        resume(connection, login->own_player, freshet_none());
    } else if (login->state == LOGIN_REFUSED) {
        login_send_refusal(connection, login->code, login->reason.text);
    } else {
        connection_close(connection, login->code, login->reason.text);
    }
    if (connection->held.count) ARRAY_PUSH(connection->sessions->released, connection);
}

Player *login_joined_player_named(const Simulation *sim, const char *name) {
    Name normal;
    Player *player = name && name_normalize(name, &normal)
                         ? accounts_player_named(sim->accounts, normal.text)
                         : NULL;
    return player && player->view.world ? player : NULL;
}

bool login_may_take_over(const Player *player) {
    return player->state == PLAYER_PLAYING &&
           (!player->session->connection ||
            peer_silence(player->session->connection->peer) >= TAKEOVER_SILENCE);
}

static size_t enforce_ban(void *context, const Ban *ban) {
    Sessions *sessions = context;
    size_t kicked = 0;
    for (size_t i = 0; i < sessions->sim->players.count; i++) {
        const Player *player = sessions->sim->players.items[i];
        if (!ban_covers(ban, player->session->ip, player->identity)) continue;
        player_session_end(player->session, CODE_BANNED, ban->reason);
        kicked++;
    }
    simulation_apply_inbox(sessions->sim); /* The reason lasts only as long as the ban. */
    for (size_t i = 0; i < sessions->connections.count; i++) {
        Connection *connection = sessions->connections.items[i];
        if (!connection->player && ban_covers(ban, connection->ip, NULL))
            connection_close(connection, CODE_BANNED, ban->reason);
    }
    return kicked;
}

AccountsListener login_listener(Sessions *sessions) {
    return (AccountsListener){on_decided, login_may_take_over, enforce_ban, sessions};
}

static void begin(Connection *connection, FreshetValue message) {
    connection->pending_login =
        pending_login_read(connection->sessions->accounts, connection, connection->ip, message);
    admission_begin(connection->pending_login, message);
}

void login_on_message(Connection *connection, FreshetValue login) {
    Failure failure;
    Player *returning =
        login_player_to_resume(connection->sessions->sim, value_find(login, "resume"));
    connection->syncing = true;
    if (!connection->player && !address_limits_on_login(connection, returning)) return;
    if (connection->player || connection->pending_login)
        connection_send_error(connection, "login: already logged in");
    else if (!check_game(connection->sessions->sim, login, &failure))
        login_send_refusal(connection, CODE_VERSION, failure.text);
    else if (returning)
        resume(connection, returning, login);
    else
        begin(connection, login);
}

void login_on_accepted(Player *player) {
    Sessions *sessions = player->session->sessions;
    const Zone *zone = sessions->options.zone;
    uint64_t secret[2];
    random_secret(secret, sizeof secret);
    snprintf(player->session->resume_token, sizeof player->session->resume_token,
             "%llx.%016llx%016llx%s%s", (unsigned long long)player->id,
             (unsigned long long)secret[0], (unsigned long long)secret[1], zone ? "." : "",
             zone ? instance_id_text(zone->id).text : "");
    log_debug("%s joined from %s", player->name,
              address_text(peer_address(player->session->connection->peer)).text);
    sessions->replication.players++;
    claims_on_accepted(sessions->accounts, player->identity);
    welcome(player, false, player->character.transfer.origin);
}
