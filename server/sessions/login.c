#include "server/app/host.h"

#include "protocol/values/value.h"
#include "support/log.h"

#include <openssl/crypto.h>
#include <stdio.h>
#include <string.h>

#define GAME_ANSWER_TIMEOUT SECONDS(30)
#define TAKEOVER_SILENCE SECONDS(5) /* A live link has answered a ping by then. */

static void send_refusal(Connection *connection, const char *code, const char *text) {
    tally_code(&connection->host->tally.refusals, code);
    connection_send(connection, MESSAGE(&connection->host->scratch, MESSAGE_REFUSED,
                                        freshet_string(code), freshet_string(text)));
}

static void attach(Connection *connection, Player *player) {
    connection->player = player;
    connection->input = (InputState){.expires_at = NEVER};
    player->connection = connection;
    player->ip = connection->ip;
}

static void welcome(Player *player, bool resumed, bool transferred) {
    Host *host = player->connection->host;
    const Zone *zone = host->options.zone;
    FreshetValue members[] = {freshet_named("name", freshet_string(player->name)),
                              freshet_named("resume", freshet_string(player->resume_token)),
                              freshet_named("resumed", freshet_bool(resumed)),
                              freshet_named("commands", freshet_int(player->commands)),
                              freshet_named("saved", freshet_bool(player->character.stored)),
                              freshet_named("zone", freshet_string(zone ? zone->name : "")),
                              freshet_named("transferred", freshet_bool(transferred))};
    FreshetValue map = freshet_struct(members, COUNT_OF(members) - (zone ? 0 : 2));
    player->deadline = NEVER;
    player->backlog.caught_up_at = host->now;
    connection_send(player->connection, message_encode(&host->scratch, MESSAGE_WELCOME,
                                                       freshet_list(&map, 1), STRUCTS_AS_MAPS));
}

static bool is_same_secret(const char *known, FreshetValue given) {
    return given.length == strlen(known) && !CRYPTO_memcmp(known, given.as.string, given.length);
}

/* A token starts with its player's id. In a cluster it ends with the process's. */
Player *login_player_to_resume(const Host *host, FreshetValue token) {
    if (token.type != FRESHET_STRING) return NULL;
    Player *player = handles_find(&host->player_ids, strtoull(token.as.string, NULL, 16));
    bool matches =
        player && player->state == PLAYER_PLAYING && is_same_secret(player->resume_token, token);
    return matches ? player : NULL;
}

static void resume(Connection *connection, Player *player, FreshetValue login) {
    Host *host = connection->host;
    const Ban *ban = bans_match(&host->accounts, connection->ip, player->identity);
    if (ban) {
        connection_close(connection, CODE_BANNED, ban->reason);
        return;
    }
    if (player->connection)
        connection_close(player->connection, CODE_REPLACED, "This player continued somewhere else");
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
    /* Otherwise the world comes in its place among the events. */
    if (!outbox_holds_world(&player->outbox))
        connection_show_world(connection, player->realm->world.bounds);
    serving_wake(connection);
    log_debug("%s resumed", player->name);
    FreshetPlayer handle = player_handle(host, player);
    commands_release_input(host, player);
    /* The game may have removed the player when its input was released. */
    if (!in_step && handles_find(&host->player_ids, handle.id)) backlog_refill(host, player);
}

static bool check_game(const Host *host, FreshetValue login, Failure *failure) {
    const FreshetSchema *game = &host->schema->game;
    FreshetValue id = value_find(login, "game"), version = value_find(login, "version");
    if (id.type != FRESHET_NONE && !value_equal(id, freshet_string(game->id)))
        return fail(failure, "This server runs another game, '%s'", game->id);
    if (version.type != FRESHET_NONE && !value_equal(version, freshet_int(game->version)))
        return fail(failure, "This server runs version %u of %s, and the client has version %.0f",
                    game->version, game->id, value_number(version));
    return true;
}

static void admit(Connection *connection, PendingLogin *login) {
    Host *host = connection->host;
    Identity *identity = login->identity;
    Player *player = player_create(host, identity->name.text, identity->account.text, login->args);
    identity->player = player;
    player->identity = identity;
    player->transient = login->transient;
    character_start(&player->character, login->record, identity_guest_secret_hash(identity),
                    pending_login_is_saved(login));
    character_arrive(&player->character, &login->transfer);
    player->deadline = host->now + GAME_ANSWER_TIMEOUT;
    attach(connection, player);
    if (host->game->on_login)
        CALL_GAME(host, host->game->on_login(player_handle(host, player)));
    else
        login_accept(host, player);
}

static void on_decided(PendingLogin *login) {
    Connection *connection = login->session;
    connection->pending_login = NULL;
    if (login->state == LOGIN_ADMITTED) {
        admit(connection, login);
    } else if (login->state == LOGIN_TAKES_OVER) {
        login->own_player->transient = login->transient;
        resume(connection, login->own_player, freshet_none());
    } else if (login->state == LOGIN_REFUSED) {
        send_refusal(connection, login->code, login->reason.text);
    } else {
        connection_close(connection, login->code, login->reason.text);
    }
    commands_run_early(connection);
}

bool login_may_take_over(const Player *player) {
    return player->state == PLAYER_PLAYING &&
           (!player->connection || peer_silence(player->connection->peer) >= TAKEOVER_SILENCE);
}

static size_t enforce_ban(void *context, const Ban *ban) {
    Host *host = context;
    size_t kicked = 0;
    /* One removal can end several players, through the game. */
    for (size_t i = host->players.count; i--;) {
        Player *player = i < host->players.count ? host->players.items[i] : NULL;
        if (!player || !ban_covers(ban, player->ip, player->identity)) continue;
        player_remove(host, player, CODE_BANNED, ban->reason);
        kicked++;
    }
    for (size_t i = 0; i < host->connections.count; i++) {
        Connection *connection = host->connections.items[i];
        if (!connection->player && ban_covers(ban, connection->ip, NULL))
            connection_close(connection, CODE_BANNED, ban->reason);
    }
    return kicked;
}

AccountsListener login_listener(Host *host) {
    return (AccountsListener){on_decided, login_may_take_over, enforce_ban, host};
}

static void begin(Connection *connection, FreshetValue message) {
    connection->pending_login =
        pending_login_read(&connection->host->accounts, connection, connection->ip, message);
    admission_begin(connection->pending_login, message);
}

void login_on_message(Connection *connection, FreshetValue login) {
    Failure failure;
    Player *returning = login_player_to_resume(connection->host, value_find(login, "resume"));
    connection->syncing = true;
    if (!connection->player && !address_limits_on_login(connection, returning)) return;
    if (connection->player || connection->pending_login)
        connection_send_error(connection, "login: already logged in");
    else if (!check_game(connection->host, login, &failure))
        send_refusal(connection, CODE_VERSION, failure.text);
    else if (returning)
        resume(connection, returning, login);
    else
        begin(connection, login);
}

void login_accept(Host *host, Player *player) {
    if (!player->connection) return; /* Its check in the next tick removes it. */
    const Zone *zone = host->options.zone;
    uint64_t secret[2];
    random_secret(secret, sizeof secret);
    snprintf(player->resume_token, sizeof player->resume_token, "%llx.%016llx%016llx%s%s",
             (unsigned long long)player->id, (unsigned long long)secret[0],
             (unsigned long long)secret[1], zone ? "." : "",
             zone ? instance_id_text(zone->id).text : "");
    log_debug("%s joined from %s", player->name,
              address_text(peer_address(player->connection->peer)).text);
    player->state = PLAYER_PLAYING;
    host->replication.players++;
    if (player->character.stored) character_capture(host, player); /* This stores its secret. */
    claims_on_accepted(&host->accounts, player->identity);
    welcome(player, false, player->character.transfer.origin);
    player_enter_realm(host, player, host->home, realm_open_view_center(host, host->home));
    if (host->game->on_join) CALL_GAME(host, host->game->on_join(player_handle(host, player)));
}

void login_refuse(Host *host, Player *player, const char *text) {
    const Zone *zone = host->options.zone;
    if (zone && zone->on_refused && zone->on_refused(host, player)) return;
    Connection *connection = player->connection;
    if (connection) {
        connection->player = NULL;
        player->connection = NULL;
        send_refusal(connection, CODE_GAME, text);
    }
    player_remove(host, player, CODE_GAME, text);
}
