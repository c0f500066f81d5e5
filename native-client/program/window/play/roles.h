/* Plays a game that it has never seen, by the roles in its schema. What a game lacks does
 * nothing. */
#pragma once

#include <freshet/client.h>

/* NULL when the game has none, or its schema has not come yet. */
const FreshetField *roles_command(const FreshetClient *client, const char *role);

bool roles_can_steer(const FreshetClient *client);
bool roles_is_chat(const FreshetClient *client, const FreshetEvent *message);
bool roles_is_hidden(const FreshetKind *kind);

/* NULL when it has none. */
const char *roles_label(const FreshetEntityState *entity);

/* The zone that a portal leads to, or NULL for any other entity. */
const char *roles_portal_zone(const FreshetEntityState *entity);

void roles_walk(FreshetClient *client, FreshetPoint destination);
void roles_steer(FreshetClient *client, FreshetPoint direction);
