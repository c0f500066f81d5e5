#include "native-client/program/window/play/roles.h"

#include "protocol/schema.h"

#include <math.h>
#include <string.h>

#define WHOLE_UNITS_RADIUS_MIN 4

static bool is(const char *role, const char *wanted) {
    return role && !strcmp(role, wanted);
}

const FreshetField *roles_command(const FreshetClient *client, const char *role) {
    const FreshetSchema *schema = freshet_client_schema(client);
    return schema ? field_with_role(schema->commands, role) : NULL;
}

bool roles_can_steer(const FreshetClient *client) {
    const FreshetSchema *schema = freshet_client_schema(client);
    return schema && is(schema->input.role, FRESHET_ROLE_STEER);
}

bool roles_is_chat(const FreshetClient *client, const FreshetEvent *message) {
    const FreshetField *event = field_named(freshet_client_schema(client)->events, message->name);
    return event && has_role(event, FRESHET_ROLE_CHAT) && event->type == FRESHET_STRUCT;
}

bool roles_is_hidden(const FreshetKind *kind) {
    return is(kind->role, FRESHET_ROLE_HIDDEN);
}

const char *roles_label(const FreshetEntityState *entity) {
    const FreshetField *field = field_with_role(entity->kind->fields, FRESHET_ROLE_LABEL);
    if (!field) return NULL;
    FreshetValue label = entity->fields.as.items[field - entity->kind->fields];
    return label.type == FRESHET_STRING && label.length ? label.as.string : NULL;
}

const char *roles_portal_zone(const FreshetEntityState *entity) {
    if (!is(entity->kind->name, "portal")) return NULL;
    FreshetValue zone = freshet_member(entity->fields, "zone");
    return zone.type == FRESHET_STRING ? zone.as.string : NULL;
}

static FreshetValue coordinate(const FreshetField *member, double value) {
    value = CLAMP(value, member->min, member->max);
    return freshet_named(member->name, member->type == FRESHET_INT ? freshet_int(llround(value))
                                                                   : freshet_number(value));
}

void roles_walk(FreshetClient *client, FreshetPoint destination) {
    const FreshetField *walk = roles_command(client, FRESHET_ROLE_WALK);
    if (!walk) return;
    /* Whole units make the smallest records, but may be as coarse as metres. */
    const FreshetField *members = walk->members;
    if (freshet_client_schema(client)->kinds[0].radius >= WHOLE_UNITS_RADIUS_MIN)
        destination = (FreshetPoint){round(destination.x), round(destination.y)};
    FreshetValue point[3] = {coordinate(&members[0], destination.x),
                             coordinate(&members[1], destination.y)};
    bool has_height = members[2].name && !strcmp(members[2].name, "z");
    if (has_height) point[2] = coordinate(&members[2], freshet_client_view(client)->center.z);
    freshet_client_send(client, walk->name, freshet_struct(point, 2 + has_height));
}

void roles_steer(FreshetClient *client, FreshetPoint direction) {
    if (!roles_can_steer(client)) return;
    const FreshetField *input = &freshet_client_schema(client)->input;
    freshet_client_hold(client, FRESHET_STRUCT_OF(coordinate(&input->members[0], direction.x),
                                                  coordinate(&input->members[1], direction.y)));
}
