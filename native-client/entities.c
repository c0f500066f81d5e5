/* The public client's picture of the world. */
#include "native-client/client.h"

#include <string.h>

static bool is_avatar(const Session *session, const Replicated *entity) {
    return entity->state.owned && entity->state.id == session->view.entity && !entity->has_left;
}

static const FreshetEntityState *describe(FreshetClient *client, Replicated *entity) {
    if (!entity) return NULL;
    Session *session = client->session;
    FreshetEntityState *state = &entity->state;
    const Space *space = &session->replica.space;
    state->confirmed = motion_pose(&entity->motion, state->confirmed_tick, space);
    entity->predicted = is_avatar(session, entity);
    if (entity->predicted) {
        Avatar avatar = {entity, &session->schema->game.input, session->newest_tick, space};
        state->pose = prediction_draw(&session->prediction, &avatar,
                                      server_clock_read(&session->clock, client->now).present);
    } else {
        state->pose =
            trail_draw(&entity->trail, session_render_moment(session, client->now), space);
    }
    return state;
}

size_t freshet_client_entity_count(const FreshetClient *client) {
    return client->session->replica.entities.count;
}

const FreshetEntityState *freshet_client_entity_at(FreshetClient *client, size_t index) {
    const Replica *replica = &client->session->replica;
    return index < replica->entities.count ? describe(client, replica->entities.items[index])
                                           : NULL;
}

/* The list stays as it is from one poll to the next. */
size_t freshet_client_visible_count(FreshetClient *client) {
    Session *session = client->session;
    Replica *replica = &session->replica;
    if (!replica->visible_is_listed || session->visible_listed_at != client->now) {
        const Replicated *followed = replica_find(replica, session->view.entity);
        replica_list_visible(replica, moment_tick(session_render_moment(session, client->now)),
                             followed && is_avatar(session, followed) ? followed : NULL);
        session->visible_listed_at = client->now;
    }
    return replica->visible.count;
}

const FreshetEntityState *freshet_client_visible_at(FreshetClient *client, size_t index) {
    if (index >= freshet_client_visible_count(client)) return NULL;
    return describe(client, client->session->replica.visible.items[index]);
}

const FreshetEntityState *freshet_client_entity(FreshetClient *client, uint64_t id) {
    return describe(client, replica_find(&client->session->replica, id));
}

const FreshetValue *freshet_client_field(FreshetClient *client, uint64_t id, const char *name) {
    const Replicated *entity = replica_find(&client->session->replica, id);
    for (size_t i = 0; entity && i < entity->state.fields.length; i++)
        if (!strcmp(entity->fields[i].name, name)) return &entity->fields[i];
    return NULL;
}

const FreshetView *freshet_client_view(FreshetClient *client) {
    const Session *session = client->session;
    const Space *space = &session->replica.space;
    Replicated *followed = replica_find(&session->replica, session->view.entity);
    client->view =
        (FreshetView){.world_size = space_size(space),
                      .world_origin = space_origin(space),
                      .center = followed ? describe(client, followed)->pose.position
                                         : point_units(session->view.point, space),
                      .radius = session->view.radius_units,
                      .entity = session->view.entity,
                      .avatar = followed && is_avatar(session, followed) ? followed->state.id : 0};
    return &client->view;
}
