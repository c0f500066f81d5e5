#include "server/host/host.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"
#include "server/host/names.h"
#include "support/log.h"

#include <stdio.h>
#include <string.h>

#define GAME_ANSWER_TIMEOUT SECONDS(30)

static void refuse(Connection *connection, const char *code, const char *text) {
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

static bool close_if_banned(Connection *connection, const char *name) {
    Failure account;
    failure_set(&account, "guest:%s", name);
    const Ban *ban = bans_match(connection->host, connection->ip, name, account.text);
    if (ban) connection_close(connection, CODE_BANNED, ban->reason);
    return ban;
}

static void welcome(Player *player, bool resumed) {
    player->deadline = NEVER;
    connection_send(player->connection,
                    MESSAGE_WITH_MAP(&player->connection->host->scratch, MESSAGE_WELCOME,
                                     freshet_named("name", freshet_string(player->name)),
                                     freshet_named("resume", freshet_string(player->resume_token)),
                                     freshet_named("resumed", freshet_bool(resumed)),
                                     freshet_named("commands", freshet_int(player->commands))));
}

/* Takes the same time wherever the first difference is. */
static bool is_same_secret(const char *known, FreshetValue given) {
    if (given.length != strlen(known)) return false;
    unsigned difference = 0;
    for (size_t i = 0; i < given.length; i++)
        difference |= (unsigned)(known[i] ^ given.as.string[i]);
    return !difference;
}

/* A token starts with its player's id. */
static Player *player_to_resume(const Host *host, FreshetValue token) {
    if (token.type != FRESHET_STRING) return NULL;
    Player *player = handles_find(&host->player_ids, strtoull(token.as.string, NULL, 16));
    bool matches =
        player && player->state == PLAYER_PLAYING && is_same_secret(player->resume_token, token);
    return matches ? player : NULL;
}

static void resume(Connection *connection, Player *player, FreshetValue events_received) {
    Host *host = connection->host;
    if (close_if_banned(connection, player->name)) return;
    if (player->connection)
        connection_close(player->connection, CODE_REPLACED, "This player continued somewhere else");
    attach(connection, player);
    /* A client that has lost count gets the same player, and both streams start afresh. */
    bool in_step = events_received.type == FRESHET_INT &&
                   outbox_rewind(&player->outbox, (uint32_t)events_received.as.integer);
    if (!in_step) {
        outbox_restart(&player->outbox);
        player->commands = 0;
    }
    welcome(player, in_step);
    connection_show_world(connection, &player->realm->world);
    log_debug("%s resumed", player->name);
    FreshetPlayer handle = player_handle(host, player);
    commands_release_input(host, player);
    /* The game may have removed the player when its input was released. */
    if (!in_step && host->game->on_reset && handles_find(&host->player_ids, handle.id))
        host->game->on_reset(handle);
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

static bool choose_name(Host *host, FreshetValue wanted, Name *name) {
    if (wanted.type != FRESHET_NONE)
        return wanted.type == FRESHET_STRING && name_normalize(wanted.as.string, name) &&
               !player_named(host, name->text);
    do
        snprintf(name->text, sizeof name->text, "Player-%llu",
                 (unsigned long long)++host->names_made);
    while (player_named(host, name->text));
    return true;
}

static void log_in(Connection *connection, FreshetValue login) {
    Host *host = connection->host;
    Name name;
    Failure failure;
    FreshetValue args;
    if (host->players.count >= host->options.players_max) {
        connection_close(connection, CODE_FULL, "The server is full");
    } else if (!choose_name(host, login.type == FRESHET_STRUCT ? value_find(login, "name") : login,
                            &name)) {
        refuse(connection, CODE_NAME, TEXT_NAME_REFUSED);
    } else if (!value_conform(&host->schema->game.join, value_find(login, "args"),
                              &host->decoder.arena, &args, &failure)) {
        refuse(connection, CODE_ARGS, failure.text);
    } else if (!close_if_banned(connection, name.text)) {
        Player *player = player_create(host, name.text, args);
        player->transient = value_equal(value_find(login, "transient"), freshet_bool(true));
        player->deadline = host->now + GAME_ANSWER_TIMEOUT;
        attach(connection, player);
        if (host->game->on_login)
            host->game->on_login(player_handle(host, player));
        else
            login_accept(host, player);
    }
}

void login_on_message(Connection *connection, FreshetValue login) {
    Failure failure;
    Player *returning = player_to_resume(connection->host, value_find(login, "resume"));
    connection->syncing = true;
    if (connection->player)
        connection_send_error(connection, 0, "login: already logged in");
    else if (!check_game(connection->host, login, &failure))
        refuse(connection, CODE_VERSION, failure.text);
    else if (returning)
        resume(connection, returning, value_find(login, "events"));
    else
        log_in(connection, login);
}

void login_accept(Host *host, Player *player) {
    if (!player->connection) return; /* Its check in the next tick removes it. */
    uint64_t secret[2];
    random_secret(secret, sizeof secret);
    snprintf(player->resume_token, sizeof player->resume_token, "%llx.%016llx%016llx",
             (unsigned long long)player->id, (unsigned long long)secret[0],
             (unsigned long long)secret[1]);
    log_debug("%s joined from %s", player->name,
              address_text(peer_address(player->connection->peer)).text);
    player->state = PLAYER_PLAYING;
    host->replication.players++;
    welcome(player, false);
    player_enter_realm(host, player, host->home, realm_open_view_center(host, host->home));
    if (host->game->on_join) host->game->on_join(player_handle(host, player));
}

void login_refuse(Host *host, Player *player, const char *text) {
    Connection *connection = player->connection;
    if (connection) {
        connection->player = NULL;
        player->connection = NULL;
        refuse(connection, CODE_GAME, text);
    }
    player_remove(host, player, CODE_GAME, text);
}
