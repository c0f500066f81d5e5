/* From a login message to a player, and resuming one. accounts/ decides who may play. */
#pragma once

#include "server/sessions/sessions.h"

void login_on_message(Connection *connection, FreshetValue login);
void login_on_accepted(Player *player);
void login_send_refusal(Connection *connection, const char *code, const char *text);

/* NULL unless the token is that of a player who is playing or away. */
Player *login_player_to_resume(const Simulation *sim, FreshetValue token);

/* Takes a name as anybody typed it, or NULL. Gives only a player whom the game has accepted. */
Player *login_joined_player_named(const Simulation *sim, const char *name);
bool login_may_take_over(const Player *player);
AccountsListener login_listener(Sessions *sessions);
