/* The public client's picture of the world. */
#include "native-client/client.h"

#include "protocol/values/value.h"

#include <string.h>

static bool is_avatar(const Session *session, const Replicated *entity) {
    return entity->state.owned && entity->state.id == session->view.entity && !entity->has_left;
}

/* The copies last until the next poll. */
static FreshetValue smoothed_fields(Session *session, const Replicated *entity, Moment at) {
    FreshetValue fields = entity->state.fields;
    if (!entity->ramps.count) return fields;
    FreshetValue *members = arena_allocate(&session->event_arena, fields.length, sizeof *members);
    memcpy(members, entity->fields, fields.length * sizeof *members);
    ramps_draw(&entity->ramps, members, at);
    return value_struct(members, fields.length);
}

static FreshetValue with_predicted_fields(Session *session, const Avatar *avatar) {
    FreshetValue shown = avatar->entity->state.shown;
    if (!session->schema->game.input_per_tick) return shown;
    FreshetValue predicted = prediction_fields(&session->prediction, avatar);
    FreshetValue *members = arena_allocate(&session->event_arena, shown.length, sizeof *members);
    for (size_t i = 0; i < shown.length; i++)
        members[i] = avatar->entity->state.kind->fields[i].predicted
                         ? value_copy(&session->event_arena, predicted.as.items[i])
                         : shown.as.items[i];
    return value_struct(members, shown.length);
}

static const FreshetEntityState *describe(FreshetClient *client, Replicated *entity) {
    if (!entity) return NULL;
    Session *session = client->session;
    FreshetEntityState *state = &entity->state;
    const Space *space = &session->replica.space;
    state->confirmed = motion_pose(&entity->motion, state->confirmed_tick, space);
    entity->predicted = is_avatar(session, entity);
    ClockReading clock = server_clock_read(&session->clock, client->now);
    state->shown = smoothed_fields(session, entity, clock.render);
    if (entity->predicted) {
        Avatar avatar = {entity, &session->schema->game.input, session->newest_tick, space};
        state->pose = prediction_draw(&session->prediction, &avatar, clock.present);
        state->shown = with_predicted_fields(session, &avatar);
    } else {
        state->pose = trail_draw(&entity->trail, clock.render, space);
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
    Session *session = client->session;
    ClockReading clock = server_clock_read(&session->clock, client->now);
    const Space *space = &session->replica.space;
    Replicated *followed = replica_find(&session->replica, session->view.entity);
    client->view =
        (FreshetView){.world_size = space_size(space),
                      .world_origin = space_origin(space),
                      .center = followed ? describe(client, followed)->pose.position
                                         : point_units(session->view.point, space),
                      .radius = session->view.radius_units,
                      .entity = session->view.entity,
                      .avatar = followed && is_avatar(session, followed) ? followed->state.id : 0,
                      .tick = clock.present,
                      .render_tick = clock.render};
    return &client->view;
}
