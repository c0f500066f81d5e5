/* Works out what each guest should hold from the world alone: no slot, and no grid. */
#include "tests/helpers/scenario.h"

#include "protocol/values/value.h"
#include "server/api/handles.h"

/* What is held stays until it is this much further away than the view's radius. */
static const double HYSTERESIS = 17.0 / 16;

typedef enum Verdict {
    MUST_LACK,
    MAY_HOLD,
    MUST_HOLD
} Verdict;

static Point center_of(const View *view) {
    const Entity *followed = world_find(view->world, view->followed);
    return followed ? followed->position : view->center;
}

static Verdict judge(Host *host, const Player *player, const Entity *entity) {
    const View *view = &player->view;
    if (entity->owner == player->id || entity->id == view->followed) return MUST_HOLD;
    if (host->sim.game->can_see && !host->sim.game->can_see(player_handle(&host->sim, player),
                                                            entity_handle(&host->sim, entity)))
        return MUST_LACK;
    if (id_set_has(&view->watched, entity->id)) return MUST_HOLD;
    const Space *space = &view->world->space;
    double away = sqrt((double)ground_distance_squared(entity->position, center_of(view))) /
                  space->resolution;
    double radius = (double)view->radius / space->resolution;
    return away <= radius ? MUST_HOLD : away <= radius * HYSTERESIS ? MAY_HOLD : MUST_LACK;
}

static bool copy_matches(const Replicated *copy, const Entity *entity, bool owned,
                         Failure *failure) {
    const FreshetKind *kind = entity->kind;
    if (!value_equal(freshet_string(copy->state.kind->name), freshet_string(kind->name)))
        return fail(failure, "is a %s, not a %s", copy->state.kind->name, kind->name);
    if (copy->state.owned != owned) return fail(failure, "has the wrong owner");
    if (!motion_equal(&copy->motion, &entity->motion)) return fail(failure, "has the wrong motion");
    for (size_t i = 0; i < entity->field_count; i++) {
        bool shown = owned || !kind->fields[i].owner_only;
        if (!value_equal(copy->fields[i], shown ? entity->fields[i].value : freshet_none()))
            return fail(failure, "has the wrong '%s'", kind->fields[i].name);
    }
    return true;
}

static bool entities_match(Host *host, const Player *player, const Replica *replica,
                           Failure *failure) {
    const World *world = player->view.world;
    size_t held = 0;
    for (size_t i = 0; i < world->entities.count; i++) {
        const Entity *entity = world->entities.items[i];
        const Replicated *copy = replica_find(replica, entity->id);
        if (judge(host, player, entity) == (copy ? MUST_LACK : MUST_HOLD))
            return fail(failure, "a %s is %s", entity->kind->name, copy ? "extra" : "missing");
        if (copy && !copy_matches(copy, entity, entity->owner == player->id, failure))
            return fail_within(failure, entity->kind->name);
        held += copy != NULL;
    }
    return held == replica->entities.count ||
           fail(failure, "holds %zu ghosts", replica->entities.count - held);
}

static bool guest_matches(Guest *guest, Failure *failure) {
    const Player *player = player_of(guest_player(guest));
    if (!player || !guest_is_playing(guest)) return fail(failure, "is not playing");
    const View *view = &player->view;
    const FreshetView *shown = freshet_client_view(guest->client);
    bool follows = world_find(view->world, view->followed);
    if (distance(shown->world_size, space_size(&view->world->space)) > 0)
        return fail(failure, "is in the wrong world");
    if (shown->entity != (follows ? view->followed : 0) ||
        (int32_t)shown->radius != view->radius / view->world->space.resolution ||
        (!follows && distance(shown->center, point_units(view->center, &view->world->space)) > 0))
        return fail(failure, "has the wrong view");
    return entities_match(guest->run->host, player, &guest->client->session->replica, failure);
}

static bool comes_to_match(Guest *guest, Failure *failure) {
    Scenario *run = guest->run;
    for (Micros end = scenario_now(run) + SECONDS(1); !guest_matches(guest, failure);) {
        if (scenario_now(run) >= end) return fail_within(failure, guest->name);
        scenario_rest(run, MILLIS(10));
    }
    return true;
}

bool scenario_views_match_world(Scenario *run) {
    for (size_t i = 0; i < run->guests.count; i++) {
        Guest *guest = run->guests.items[i];
        bool plays =
            guest->client && guest->name && freshet_client_state(guest->client) != FRESHET_CLOSED;
        if (plays && !comes_to_match(guest, &run->mismatch)) return false;
    }
    return true;
}
