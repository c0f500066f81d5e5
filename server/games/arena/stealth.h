/* Hiding, in a bush or under a cloak. A hidden fighter is not sent to other players at all, so a
 * changed client has nothing to find. Whatever would show its place reveals it first. */
#pragma once

#include <freshet/game.h>

void stealth_update(FreshetEntity fighter);

/* A second cloak starts when the first ends. */
void stealth_cloak(FreshetEntity fighter);

/* A cloak runs on meanwhile. Does nothing to what is not a fighter. */
void stealth_reveal(FreshetEntity entity, int duration_ms);

bool stealth_is_hidden(FreshetEntity entity);
bool stealth_can_see(FreshetPlayer player, FreshetEntity entity);
