#include "server/game/player.h"

#include "protocol/values/value.h"
#include "server/game/calls.h"
#include "server/game/simulation.h"
#include "server/game/viewers.h"
#include "support/log.h"

#include <string.h>

enum {
    OVERFLOWING_REFILLS_MAX = 2 /* The first may have met an outbox that was nearly full. */
};

Player *player_create(Simulation *sim, const char *name, const char *account,
                      FreshetValue join_args) {
    Player *player = NEW(Player);
    player->id = handles_add(&sim->player_ids, player);
    player->name = copy_string(name);
    player->account = copy_string(account);
    player->view =
        (View){.player = player->id,
               .radius = view_radius_steps(sim->options.view_radius, &sim->schema->space)};
    if (sim->game->player_data_bytes) player->data = allocate(1, sim->game->player_data_bytes);
    value_assign(&player->join_args, join_args);
    input_start(&player->input, sim->zero_input);
    outbox_start(&player->outbox, &sim->outboxes);
    player->index = sim->players.count;
    ARRAY_PUSH(sim->players, player);
    return player;
}

/* Its id is stale from the start, so only the calls that look for `callback.absent` find it. */
Player *player_create_absent(Simulation *sim, const char *account, Bytes record) {
    Player *player = NEW(Player);
    player->id = handles_add(&sim->player_ids, player);
    handles_remove(&sim->player_ids, player->id);
    player->name = copy_string(account);
    player->account = copy_string(account);
    character_start(&player->character, record, (Bytes){0}, true, &(TransferState){0});
    player->character.is_absent = true;
    return player;
}

static void tell_matches(Simulation *sim, Player *player) {
    if (sim->match_listener && (player->waiter || player->match))
        sim->match_listener->on_player_changed(sim, player);
}

void player_log_in(Simulation *sim, Player *player) {
    /* Somebody who was already on the way from another instance has nowhere else to be. */
    if (sim->draining && !player->character.transfer.origin) {
        player_remove(sim, player, CODE_STOPPING, "The server is about to restart");
        return;
    }
    if (sim->match_listener) sim->match_listener->on_login(sim, player);
    if (sim->game->on_login)
        call_with_player(sim, sim->game->on_login, player);
    else
        player_accept(sim, player);
}

void player_accept(Simulation *sim, Player *player) {
    if (!sim->clients->is_connected(player)) return; /* It is about to be removed. */
    player->state = PLAYER_PLAYING;
    if (player->character.stored) character_capture(sim, player); /* This stores its secret. */
    sim->listener->on_accepted(player);
    player_send_home(sim, player);
    player_fields_send(sim, player, UINT64_MAX);
    call_with_player(sim, sim->game->on_join, player);
}

void player_run_command(Simulation *sim, Player *player, const Command *command) {
    sim->tally.commands++;
    player->commands++;
    if (command->problem) {
        outbox_note_call_end(&player->outbox, player->commands); /* It may have been one. */
        player_reject(sim, player, player->commands, command->problem, NULL);
    } else if (command->handler) {
        call_command(sim, player, command);
    }
}

void player_reject(Simulation *sim, Player *player, uint32_t command, const char *text,
                   const char *code) {
    sim->tally.rejections++;
    outbox_add_rejection(&player->outbox, command, text, code, &sim->scratch);
    sim->listener->on_outbox_filled(player);
}

void player_check_connection(Simulation *sim, Player *player) {
    bool is_away = !sim->clients->is_connected(player);
    if (player->state != PLAYER_PLAYING || is_away == player->is_away) return;
    player->is_away = is_away;
    tell_matches(sim, player);
    call_on_connection(sim, player);
}

/* An on_reset that overflows the outbox each time would be called for ever, so it is given up. */
void player_refill_outbox(Simulation *sim, Player *player) {
    uint64_t id = player->id;
    player->outbox.overflowed = false;
    player_fields_send(sim, player, UINT64_MAX);
    call_with_player(sim, sim->game->on_reset, player);
    if (!player_with_id(sim, id)) return;

    player->overflowing_refills = player->outbox.overflowed ? player->overflowing_refills + 1 : 0;
    if (player->overflowing_refills < OVERFLOWING_REFILLS_MAX) return;
    player->overflowing_refills = 0;
    player->outbox.overflowed = false;
    sim->tally.misuses++;
    log_warn("on_reset sends more than may wait for one player, so %s lacks some of it",
             player->name);
}

/* A player who is leaving may be off the list already. */
static void leave_world(Player *player) {
    World *world = player->view.world;
    if (!player->view_center) return;
    viewers_remove(player);
    world->players.items[world->players.count - 1]->index_in_world = player->index_in_world;
    ARRAY_SWAP_REMOVE(world->players, player->index_in_world);
    ARRAY_TRIM(world->players, 16);
}

void player_enter_world(Simulation *sim, Player *player, World *world, Point at) {
    View *view = &player->view;
    for (size_t i = 0; i < view->owned.count; i++)
        world_adopt(world, handles_find(&sim->universe.entities, view->owned.items[i]), at);
    view->center = at;
    if (view->world == world) {
        viewers_update(player);
        return;
    }
    leave_world(player);
    player->index_in_world = world->players.count;
    ARRAY_PUSH(world->players, player);
    view->world = world;
    viewers_add(player);
    outbox_add_world(&player->outbox, &world->space);
    sim->listener->on_world_changed(player);
    tell_matches(sim, player);
}

void player_send_home(Simulation *sim, Player *player) {
    player_enter_world(sim, player, sim->worlds.home, worlds_home_center(&sim->worlds));
}

void player_free(void *object) {
    Player *player = object;
    view_free(&player->view);
    value_release(&player->join_args);
    input_free(&player->input);
    character_free(&player->character);
    free(player->calls.items);
    free(player->name);
    free(player->account);
    free(player->data);
    free(player);
}

static void destroy(Simulation *sim, Player *player) {
    const Ids *owned = &player->view.owned;
    commands_end_calls(sim, player); /* on_leave may have deferred the command that kicked. */
    while (owned->count)
        entity_remove(sim, handles_find(&sim->universe.entities, owned->items[owned->count - 1]));
    leave_world(player);
    sim->players.items[sim->players.count - 1]->index = player->index;
    ARRAY_SWAP_REMOVE(sim->players, player->index);
    sim->listener->on_gone(player);
    if (player->waiter || player->match) sim->match_listener->on_gone(sim, player);
    handles_remove(&sim->player_ids, player->id);
    timers_cancel_all(&sim->timers, &player->timers);
    outbox_free(&player->outbox);
    callback_retire(sim, player_free, player);
}

static const char *leave_reason(const char *code) {
    static const char *const REASONS[][2] = {{CODE_LEFT, FRESHET_LEAVE_LEFT},
                                             {CODE_LOST, FRESHET_LEAVE_LOST},
                                             {CODE_MOVED, FRESHET_LEAVE_MOVED},
                                             {CODE_STOPPING, FRESHET_LEAVE_STOPPING}};
    for (size_t i = 0; i < COUNT_OF(REASONS); i++)
        if (!strcmp(code, REASONS[i][0])) return REASONS[i][1];
    return FRESHET_LEAVE_KICKED;
}

void player_remove(Simulation *sim, Player *player, const char *code, const char *text) {
    /* A player counts in its world during on_leave, unless the game is emptying that world. */
    if (player->state == PLAYER_LEAVING) {
        leave_world(player);
        return;
    }
    bool had_joined = player->state == PLAYER_PLAYING;
    player->state = PLAYER_LEAVING;
    if (!player->leave_reason) player->leave_reason = leave_reason(code);
    commands_end_calls(sim, player);
    sim->listener->on_leaving(player, had_joined, code, text);
    if (had_joined) {
        log_debug("%s is gone: %s", player->name, text);
        ARRAY_PUSH(sim->leaving, player);
        call_with_player(sim, sim->game->on_leave, player);
        sim->leaving.count--;
    }
    destroy(sim, player);
}

void player_dismiss(Simulation *sim, Player *player, const char *code, const char *text) {
    if (player->state != PLAYER_AWAITING_GAME || !sim->listener->sends_back(player))
        player_remove(sim, player, code, text);
}
