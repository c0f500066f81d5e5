#include "server/app/host.h"

#include "protocol/values/conform.h"
#include "protocol/values/value.h"
#include "support/log.h"

Player *player_create(Host *host, const char *name, const char *account, FreshetValue join_args) {
    Player *player = NEW(Player);
    player->id = handles_add(&host->player_ids, player);
    player->name = copy_string(name);
    player->account = copy_string(account);
    player->view = (View){.player = player->id,
                          .radius = (int32_t)host->options.view_radius * EIGHTHS_PER_UNIT};
    if (host->game->player_data_bytes) player->data = allocate(1, host->game->player_data_bytes);
    value_assign(&player->join_args, join_args);
    value_assign(&player->input, value_zero(&host->schema->game.input, &host->decoder.arena));
    outbox_start(&player->outbox, &host->outboxes);
    ARRAY_PUSH(host->players, player);
    return player;
}

static void leave_realm(Player *player) {
    Realm *realm = player->realm;
    for (size_t i = realm ? realm->players.count : 0; i--;)
        if (realm->players.items[i] == player) ARRAY_SWAP_REMOVE(realm->players, i);
}

void player_enter_realm(Host *host, Player *player, Realm *realm, Point at) {
    View *view = &player->view;
    for (size_t i = 0; i < view->owned.count; i++)
        world_adopt(&realm->world, handles_find(&host->universe.entities, view->owned.items[i]),
                    at);
    view->center = at;
    if (player->realm == realm) return;
    leave_realm(player);
    ARRAY_PUSH(realm->players, player);
    player->realm = realm;
    view->world = &realm->world;
    outbox_add_world(&player->outbox, realm->world.bounds);
    if (!player->connection) return;
    expiring_drop_all(&player->connection->replicator.expiring);
    serving_wake(player->connection);
}

void player_reject(Host *host, Player *player, uint32_t command, const char *text) {
    host->tally.rejections++;
    outbox_add_rejection(&player->outbox, command, text, &host->scratch);
    if (player->connection) serving_wake(player->connection);
}

void entity_assign(Host *host, Entity *entity, size_t field, FreshetValue conformed) {
    callback_retire(host, free, entity_set_field(entity, field, conformed, host->universe.tick));
}

void entity_set_owner(Host *host, Entity *entity, Player *player) {
    Player *previous = handles_find(&host->player_ids, entity->owner);
    if (previous && previous != player) character_disembody(host, previous, entity);
    if (previous) ids_remove(&previous->view.owned, entity->id);
    entity->owner = player ? player->id : 0;
    if (player) ARRAY_PUSH(player->view.owned, entity->id);
    if (player && player->view.followed == entity->id && player->view.world == entity->world)
        character_embody(host, player, entity);
    world_note_jump(entity);
}

void entity_remove(Host *host, Entity *entity) {
    entity_set_owner(host, entity, NULL);
    timers_cancel_all(&host->timers, &entity->timers);
    for (size_t i = 0; i < entity->field_count; i++)
        if (entity->fields[i].is_lent) callback_retire_value(host, &entity->fields[i].value);
    callback_retire(host, free, entity->data);
    entity->data = NULL;
    world_remove(entity);
}

static void player_free(void *object) {
    Player *player = object;
    view_free(&player->view);
    value_release(&player->join_args);
    value_release(&player->input);
    identity_destroy(player->identity);
    character_free(&player->character);
    free(player->name);
    free(player->account);
    free(player->data);
    free(player);
}

static void destroy(Host *host, Player *player) {
    const Ids *owned = &player->view.owned;
    while (owned->count)
        entity_remove(host, handles_find(&host->universe.entities, owned->items[owned->count - 1]));
    leave_realm(player);
    if (host->options.zone) host->options.zone->on_gone(host, player);
    for (size_t i = host->players.count; i--;)
        if (host->players.items[i] == player) ARRAY_SWAP_REMOVE(host->players, i);
    accounts_remove_player(&host->accounts, player->identity);
    handles_remove(&host->player_ids, player->id);
    timers_cancel_all(&host->timers, &player->timers);
    outbox_free(&player->outbox);
    callback_retire(host, player_free, player);
}

void player_remove(Host *host, Player *player, const char *code, const char *text) {
    /* It counts in its world during on_leave, unless the game is emptying that world. */
    if (player->state == PLAYER_LEAVING) {
        leave_realm(player);
        return;
    }
    bool had_joined = player->state == PLAYER_PLAYING;
    player->state = PLAYER_LEAVING;
    if (had_joined) player_send_events(player);
    if (player->connection) connection_close(player->connection, code, text);
    if (had_joined) {
        log_debug("%s is gone: %s", player->name, text);
        host->replication.players--;
        ARRAY_PUSH(host->leaving, player);
        if (host->game->on_leave)
            CALL_GAME(host, host->game->on_leave(player_handle(host, player)));
        host->leaving.count--;
    }
    destroy(host, player);
}

void player_check(Host *host, Player *player) {
    Connection *connection = player->connection;
    claims_renew_if_due(&host->accounts, player->identity);
    if (connection && host->now >= player->deadline && player->state == PLAYER_AWAITING_GAME) {
        login_refuse(host, player, "The game did not answer the login in time");
    } else if (host->now >= player->deadline) {
        player_remove(host, player, CODE_LOST, "Lost the connection");
    } else if (!connection) {
        commands_release_input(host, player);
    } else if (host->now >= connection->input.expires_at) {
        connection->input.expires_at = NEVER;
        connection->input.expired = true;
        commands_release_input(host, player);
    } else {
        backlog_check(host, player);
    }
}
