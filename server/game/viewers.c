#include "server/game/viewers.h"

#include "server/game/simulation.h"

static const FreshetKind VIEW_CENTER = {.name = "view center"};

void viewers_add(Player *player) {
    player->view_center = entity_create(&VIEW_CENTER, 0);
    player->view_center->id = player->id;
    player->view_center->position = player->view.center;
    grid_insert(&player->view.world->view_centers.grid, player->view_center);
    viewers_update(player);
}

void viewers_remove(Player *player) {
    grid_remove(player->view_center);
    entity_destroy(player->view_center);
    player->view_center = NULL;
}

void viewers_update(Player *player) {
    View *view = &player->view;
    if (!player->view_center) return;
    ViewCenters *centers = &view->world->view_centers;
    view->center = view_center(view);
    grid_move(&centers->grid, player->view_center, view->center);
    centers->radius_max = MAX(centers->radius_max, view_outer_radius(view));
}

static void update_all(World *world) {
    ViewCenters *centers = &world->view_centers;
    if (centers->updated_at == world->universe->tick && centers->error <= centers->radius_max)
        return;
    *centers = (ViewCenters){centers->grid, .updated_at = world->universe->tick};
    for (size_t i = 0; i < world->players.count; i++) viewers_update(world->players.items[i]);
}

static void add_if_sees(const Simulation *sim, Player *player, const Entity *entity,
                        Players *found) {
    Visibility visibility = view_judge(&player->view, &sim->filter, entity);
    if (visibility == SEEN || (visibility == SEEN_IF_HELD && sim->clients->holds(player, entity)))
        ARRAY_PUSH(*found, player);
}

void viewers_find(Simulation *sim, const Entity *entity, Players *found) {
    World *world = entity->world;
    if (universe_watchable(world->universe, entity->id)->was_watched) {
        /* Its watchers may be anywhere. */
        for (size_t i = 0; i < world->players.count; i++)
            add_if_sees(sim, world->players.items[i], entity, found);
        return;
    }
    Player *owner = player_with_id(sim, entity->owner);
    if (owner && owner->view_center) add_if_sees(sim, owner, entity, found);

    update_all(world);
    const ViewCenters *centers = &world->view_centers;
    Ring reach = {entity->position, 0, centers->radius_max + (int32_t)centers->error};
    sim->near_views.count = 0;
    grid_find(&centers->grid, reach, &sim->near_views);
    for (size_t i = 0; i < sim->near_views.count; i++) {
        Player *player = player_with_id(sim, sim->near_views.items[i].entity->id);
        if (player != owner) add_if_sees(sim, player, entity, found);
    }
}
