/* The public calls on players and their views. */
#include "server/api/handles.h"

#include "server/game/viewers.h"
#include "server/sessions/sessions.h"

#include <math.h>

static Player *awaiting_player(FreshetPlayer handle, const char *call) {
    Player *player = to_change(handle.server, player_of(handle), call);
    if (!player || player->state == PLAYER_AWAITING_GAME) return player;
    report_misuse(handle.server, call, "'%s' has been accepted already", player->name);
    return NULL;
}

void freshet_accept(FreshetPlayer player) {
    Player *awaiting = awaiting_player(player, __func__);
    if (awaiting) player_accept(player.server, awaiting);
}

void freshet_refuse(FreshetPlayer player, const char *reason) {
    Player *awaiting = awaiting_player(player, __func__);
    Failure text = reason_text(reason);
    if (awaiting) player_dismiss(player.server, awaiting, CODE_GAME, text.text);
}

void freshet_kick(FreshetPlayer player, const char *reason) {
    Player *kicked = PLAYER_TO_CHANGE(player);
    Failure text = reason_text(reason);
    if (kicked) player_dismiss(player.server, kicked, CODE_KICKED, text.text);
}

bool freshet_player_exists(FreshetPlayer player) {
    return player_of(player);
}

bool freshet_player_connected(FreshetPlayer player) {
    const Player *found = player_of(player);
    return found && player.server->clients->is_connected(found);
}

const char *freshet_leave_reason(FreshetPlayer player) {
    const Player *found = player_of(player);
    return found && found->leave_reason ? found->leave_reason : "";
}

void *freshet_player_data(FreshetPlayer player) {
    const Player *found = player_of(player);
    if (found && !found->data) MISUSE(player.server, "the game's player_data_bytes is 0");
    return found ? found->data : NULL;
}

const char *freshet_player_name(FreshetPlayer player) {
    const Player *found = player_of(player);
    return found ? found->name : "";
}

const char *freshet_player_account(FreshetPlayer player) {
    const Player *found = account_holder_of(player);
    return found ? found->account : "";
}

FreshetPlayer freshet_player_named(FreshetServer *server, const char *name) {
    return player_handle(server, server ? login_joined_player_named(server, name) : NULL);
}

FreshetValue freshet_join_args(FreshetPlayer player) {
    const Player *found = player_of(player);
    return found ? found->join_args : freshet_none();
}

FreshetValue freshet_input(FreshetPlayer player) {
    const Player *found = player_of(player);
    return found ? input_now(player.server, &found->input) : freshet_none();
}

FreshetWorld freshet_player_world(FreshetPlayer player) {
    const Player *found = player_of(player);
    return world_handle(player.server, found ? found->view.world : NULL);
}

void freshet_move_player(FreshetPlayer player, FreshetWorld world, FreshetPoint at) {
    Player *moved = joined_player(player, __func__);
    World *target = world_of(world);
    if (moved && target && CHECK_FINITE(player.server, at))
        player_enter_world(player.server, moved, target, point_within(at, &target->space));
}

static bool check_same_world(Simulation *sim, const Player *viewer, const World *world,
                             const char *call) {
    if (world != viewer->view.world)
        report_misuse(sim, call, "the entity is in another world than '%s'", viewer->name);
    return world == viewer->view.world;
}

void freshet_follow(FreshetPlayer player, FreshetEntity entity) {
    Player *viewer = joined_player(player, __func__);
    Entity *followed = entity_of(entity);
    if (!viewer || !followed || !check_same_world(player.server, viewer, followed->world, __func__))
        return;
    viewer->view.followed = followed->id;
    if (followed->owner == viewer->id) character_embody(player.server, viewer, followed);
    followed->was_followed = true;
    viewers_update(viewer);
}

void freshet_look_at(FreshetPlayer player, FreshetPoint point) {
    Player *viewer = joined_player(player, __func__);
    if (!viewer || !CHECK_FINITE(player.server, point)) return;
    viewer->view.followed = 0;
    viewer->view.center = point_within(point, &viewer->view.world->space);
    viewers_update(viewer);
}

void freshet_set_view_radius(FreshetPlayer player, double radius) {
    Player *viewer = PLAYER_TO_CHANGE(player);
    if (viewer && !(radius >= 0)) MISUSE(player.server, "the radius is %g", radius);
    if (!viewer || !(radius >= 0)) return;
    viewer->view.radius = view_radius_steps(radius, &player.server->schema->space);
    viewers_update(viewer);
}

void freshet_watch(FreshetPlayer player, FreshetEntity entity, bool watching) {
    Player *viewer = joined_player(player, __func__);
    if (!viewer) return;
    if (watching) {
        if (!entity_of(entity)) return;
        Watchable *watched = universe_watchable(&entity.server->universe, entity.id);
        if (!check_same_world(player.server, viewer, watched->world, __func__)) return;
        watched->was_watched = true;
    }
    view_watch(&viewer->view, entity.id, watching);
}

FreshetEntity freshet_avatar(FreshetPlayer player) {
    const Player *found = player_of(player);
    const Entity *followed =
        found && found->view.world ? world_find(found->view.world, found->view.followed) : NULL;
    return entity_handle(player.server, followed && followed->owner == player.id ? followed : NULL);
}

size_t freshet_owned_count(FreshetPlayer player) {
    const Player *found = player_of(player);
    return found ? found->view.owned.count : 0;
}

FreshetEntity freshet_owned_at(FreshetPlayer player, size_t index) {
    const Player *found = player_of(player);
    bool exists = found && index < found->view.owned.count;
    return (FreshetEntity){player.server, exists ? found->view.owned.items[index] : 0};
}
